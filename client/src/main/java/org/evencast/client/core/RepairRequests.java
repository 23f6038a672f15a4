package org.evencast.client.core;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Layout;
import org.evencast.wire.Nack;
import org.evencast.wire.Norm;
import org.evencast.wire.Request;

/** What a stream lacks of what has been sent, as the requests of a few NACKs. */
final class RepairRequests {
  /** What a NACK's requests may take, beside its header and report. */
  private static final int ROOM = Norm.MAX_CONTROL - 100;

  /** Whole objects asked for at once. A server reads as many from its queue in one step. */
  private static final int MAX_OBJECTS = 256;

  /** More than a server will queue at once. The rest of such a run waits for the next round. */
  private static final int MAX_BLOCKS = 4096;

  /** Each list fits one datagram. */
  final List<List<Request>> nacks = new ArrayList<>();

  private final int maxNacks;

  // The bytes and the objects of the last datagram.
  private int used = ROOM;
  private long lowest;
  private long highest;
  private boolean full;

  /** Begun objects come first, since they hold memory and are nearest to being useful. */
  RepairRequests(Assemblies assemblies, Heartbeat heartbeat, int maxNacks, int roomForObjects) {
    this.maxNacks = maxNacks;
    List<Request> unbegun = new ArrayList<>();
    long left = Math.min(MAX_OBJECTS, roomForObjects);
    Ranges open = assemblies.open;
    for (long number = open.next(0); number < heartbeat.horizon() && !full; ) {
      Assembly assembly = assemblies.find(number);
      int blocksSent = heartbeat.blocksSent(number);
      long end = number + 1;
      if (assembly != null) {
        addBegun(assembly, blocksSent);
      } else if (blocksSent > 0) {
        end = Math.max(end, assemblies.nextBegun(number, sentRunEnd(open, heartbeat, number)));
        if (left > 0) {
          unbegun.add(Request.objects(number, Math.min(end, number + left) - 1));
          left -= end - number;
        }
      }
      number = open.next(end);
    }
    unbegun.forEach(request -> add(List.of(request)));
  }

  /** Whether it asks for something that had not been sent by {@code earlier}. */
  boolean goesBeyond(Heartbeat earlier) {
    for (List<Request> nack : nacks) {
      for (Request request : nack) {
        int sent = earlier.blocksSent(request.lastObject());
        boolean beyond =
            switch (request.scope()) {
              case INFOS, OBJECTS -> sent == 0;
              case BLOCKS -> request.last() >= sent;
              case SYMBOLS -> request.block() >= sent;
            };
        if (beyond) {
          return true;
        }
      }
    }
    return false;
  }

  /** The end of the run of open and fully sent objects that starts at {@code number}. */
  private static long sentRunEnd(Ranges open, Heartbeat heartbeat, long number) {
    long end = Math.min(open.nextAbsent(number), heartbeat.horizon());
    for (Heartbeat.Open run : heartbeat.open()) {
      end = run.to() > number ? Math.min(end, Math.max(number, run.from())) : end;
    }
    return end;
  }

  private void addBegun(Assembly assembly, int blocksSent) {
    if (assembly.isFinishing() || blocksSent == 0) {
      return;
    }
    if (!assembly.isDescribed()) {
      add(List.of(Request.infos(assembly.number, assembly.number)));
    }
    long end = Math.min(blocksSent, assembly.layout.blocks());
    for (long block = assembly.whole.nextAbsent(0); block < end && !full; ) {
      BitSet held = assembly.symbolsOf((int) block);
      long next = block + 1;
      if (held != null) {
        add(symbols(assembly, (int) block, held));
      } else {
        long runEnd = Math.min(Math.min(end, assembly.whole.next(block)), block + MAX_BLOCKS);
        while (next < runEnd && assembly.symbolsOf((int) next) == null) {
          next++;
        }
        add(List.of(Request.blocks(assembly.number, block, next - 1)));

        next = next == block + MAX_BLOCKS ? end : next;
      }
      block = assembly.whole.nextAbsent(next);
    }
  }

  /**
   * Names as many symbols as the block lacks: the lowest parity that it does not hold, then, past
   * the end of the parity, its last missing source symbols (RFC 5740, section 5.3).
   */
  private static List<Request> symbols(Assembly assembly, int block, BitSet held) {
    Layout layout = assembly.layout;
    int length = layout.blockLength(block);
    BitSet asked = new BitSet();
    int lacking = length - held.cardinality();
    for (int id = held.nextClearBit(length);
        lacking > 0 && id < length + layout.maxParity();
        id = held.nextClearBit(id + 1), lacking--) {
      asked.set(id);
    }
    for (int id = length; lacking > 0; lacking--) {
      id = held.previousClearBit(id - 1);
      asked.set(id);
    }
    List<Request> requests = new ArrayList<>();
    int bytes = 0;
    for (int first = asked.nextSetBit(0); first >= 0; ) {
      int end = asked.nextClearBit(first);
      Request request = Request.symbols(assembly.number, block, length, first, end - 1);
      bytes += request.bytes();
      if (bytes <= ROOM) {
        requests.add(request);
      }
      first = asked.nextSetBit(end);
    }
    return requests;
  }

  /** Adds requests that must share a datagram, because the server counts them together. */
  private void add(List<Request> group) {
    int bytes = 0;
    for (Request request : group) {
      bytes += request.bytes();
    }
    long low = group.get(0).object();
    long high = group.get(0).lastObject();
    if (used + bytes > ROOM || Math.max(highest, high) - Math.min(lowest, low) >= Nack.MAX_SPAN) {
      full |= nacks.size() == maxNacks;
      if (full) {
        return;
      }
      nacks.add(new ArrayList<>());
      used = 0;
      lowest = low;
      highest = high;
    }
    nacks.get(nacks.size() - 1).addAll(group);
    used += bytes;
    lowest = Math.min(lowest, low);
    highest = Math.max(highest, high);
  }
}
