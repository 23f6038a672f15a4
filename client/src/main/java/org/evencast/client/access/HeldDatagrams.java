package org.evencast.client.access;

import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.evencast.common.net.DatagramHandler;

/**
 * Datagrams that wait for a key or a signature check. Without it a station with no return path
 * would lose what is sent just after it joins. Confined to the packet loop.
 */
final class HeldDatagrams {
  /** What all of a station's groups together may hold: half a second at 250 Mb/s. */
  static final class Budget {
    private long bytes = 16 << 20;
  }

  /** What a datagram costs beyond its bytes. */
  private static final int ENTRY_BYTES = 128;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Held(byte[] bytes, InetSocketAddress from) {}

  private final Budget budget;
  private List<Held> held = new ArrayList<>();

  HeldDatagrams(Budget budget) {
    this.budget = budget;
  }

  /** Keeps a copy, if there is room. */
  boolean hold(byte[] data, int offset, int length, InetSocketAddress from) {
    if (budget.bytes < length + ENTRY_BYTES) {
      return false;
    }
    budget.bytes -= length + ENTRY_BYTES;
    return held.add(new Held(Arrays.copyOfRange(data, offset, offset + length), from));
  }

  /** Hands over all that is held, in order. The handler may hold some of it again. */
  void release(DatagramHandler handler, long nowNs) {
    List<Held> all = held;
    held = new ArrayList<>();
    for (Held datagram : all) {
      budget.bytes += datagram.bytes.length + ENTRY_BYTES;
      handler.onDatagram(datagram.bytes, 0, datagram.bytes.length, datagram.from, nowNs);
    }
  }
}
