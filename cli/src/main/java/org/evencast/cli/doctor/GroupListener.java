package org.evencast.cli.doctor;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.evencast.common.keys.Seal;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.GroupAddress;
import org.evencast.wire.Announcement;
import org.evencast.wire.Checksum;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/** What was heard on one group. Written on the packet loop, and read once it has been left. */
final class GroupListener implements DatagramHandler {
  private static final int MAX_PAGES = 1_024;

  final GroupAddress group;

  /** Each page of announcements, with the bytes that its signature covers. */
  final Map<Announcement, byte[]> pages = new LinkedHashMap<>();

  /** Who has announced each channel's group. */
  final Map<InetSocketAddress, InetAddress> announcers = new HashMap<>();

  /** Who sent the first NORM packet. The counts below are of that sender alone. */
  @Nullable InetAddress sender;

  long received;
  long sent;
  int largest;

  /** Data packets with a whole segment. */
  long full;

  /** As the sender declares it; 0 if it has not. */
  int segmentSize;

  /** What the sender's seal or checksum adds to a packet; 0 if it uses neither. */
  int integrityBytes;

  /** Packets that are not NORM. */
  long foreign;

  /** What the doctor's own socket could not hold. */
  long ownDrops;

  private final Packet packet = new Packet();
  private int sourceId;
  private int sequence;

  GroupListener(GroupAddress group) {
    this.group = group;
  }

  @Override
  public void onDatagram(byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
    // Of a restricted channel's packets only the header can be read.
    boolean sealed = Norm.findSeal(data, offset, length) >= 0;
    try {
      packet.parse(data, offset, length);
      if (!sealed && packet.kind() == Packet.Kind.ANNOUNCEMENT && pages.size() < MAX_PAGES) {
        Announcement page = Announcement.decode(packet.content());
        pages.putIfAbsent(page, packet.content());
        page.channels().forEach(offer -> announcers.put(offer.group(), from.getAddress()));
      }
    } catch (WireException e) {
      foreign++;
      return;
    }
    if (sender == null && (sealed || packet.kind() != Packet.Kind.OTHER)) {
      sender = from.getAddress();
      sourceId = packet.sourceId();
      sequence = packet.sequence() - 1;
    }
    if (sender != null && packet.sourceId() == sourceId) {
      received++;
      sent += (short) (packet.sequence() - sequence); // The number has 16 bits, and wraps.
      sequence = packet.sequence();
      largest = Math.max(largest, length);
      segmentSize = packet.hasLayout() ? packet.layout().segmentSize() : segmentSize;
      full += packet.hasLayout() && length > segmentSize ? 1 : 0;
      if (packet.hasChecksumOrSeal()) {
        integrityBytes = sealed ? Seal.BYTES : Checksum.BYTES;
      }
    }
  }

  double loss() {
    return sent <= received ? 0 : (double) (sent - received) / sent;
  }
}
