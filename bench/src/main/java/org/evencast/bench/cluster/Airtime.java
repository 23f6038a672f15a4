package org.evencast.bench.cluster;

import static org.evencast.bench.lab.LabException.attempt;

import java.net.InetAddress;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.DoubleStream;
import org.evencast.bench.lab.Capture;
import org.evencast.common.units.Rate;
import org.evencast.probe.capture.Datagram;
import org.evencast.probe.flow.Flow;
import org.evencast.wire.Norm;
import org.jspecify.annotations.Nullable;

/** What a capture of one open channel says about who sent what, and when. */
final class Airtime {
  private record ObjectId(long epoch, long number) {}

  // Offsets in a DATA packet: see docs/internals/protocol.md.
  private static final int DATA = 0x12;
  private static final int FLAGS = 12;
  private static final int OBJECT_LOW = 14;
  private static final int BLOCK = 16;
  private static final int BLOCK_LENGTH = 20;
  private static final int SYMBOL = 22;
  private static final int SIZE = 26;
  private static final int SEGMENT = 34;
  private static final int EPOCH = 44;
  private static final int OBJECT_HIGH = 50;
  private static final int REPAIR = 0x01;

  private final Flow all = new Flow();
  private final Set<Long> epochs = new HashSet<>();
  private final Map<ObjectId, Long> sizes = new HashMap<>();
  private final Map<ObjectId, Integer> beginnings = new HashMap<>();
  private final Set<ObjectId> reused = new HashSet<>();
  private final Map<Long, Long> sourceBytesBySize = new HashMap<>();
  private final Map<Long, Long> resumedAtBySize = new HashMap<>();
  private final List<Long> gapsNs = new ArrayList<>();
  private @Nullable InetAddress sender;
  private long lastDataNs;

  /** Ends the capture. */
  Airtime(Capture capture) {
    capture.read(this::add);
    attempt(() -> Files.deleteIfExists(capture.file()));
  }

  /** A tcpdump filter for the DATA of an object of this size, from this block on. */
  static String filterForData(long size, long fromBlock) {
    int payload = 8; // After the UDP header.
    return "udp[%d] = %d and udp[%d:4] = %d and udp[%d:4] >= %d"
        .formatted(
            payload, DATA, payload + SIZE + 2, size & 0xffff_ffffL, payload + BLOCK, fromBlock);
  }

  /** For each change of node, the seconds from the one's last data packet to the other's first. */
  DoubleStream gaps() {
    return gapsNs.stream().mapToDouble(ns -> ns / 1e9);
  }

  int streams() {
    return epochs.size();
  }

  /** How many numbers of a stream were seen with two sizes, or with two beginnings. */
  int reusedNumbers() {
    return reused.size();
  }

  /** The bytes that were sent unasked for objects of this size, parity left out. */
  long sourceBytes(long size) {
    return sourceBytesBySize.getOrDefault(size, 0L);
  }

  /** The lowest block of an object of this size that was sent unasked after a change of node. */
  long resumedAt(long size) {
    return resumedAtBySize.getOrDefault(size, -1L);
  }

  /** Of all packets, from all nodes. */
  Rate peakRate(Duration window) {
    return all.peakRate(window.toNanos());
  }

  private void add(Datagram datagram) {
    all.add(datagram.timeNs(), datagram.frameBytes());
    byte[] packet = new byte[datagram.payload().remaining()];
    datagram.payload().duplicate().get(packet);
    if (packet[0] != DATA) {
      return;
    }
    InetAddress source = datagram.source().getAddress();
    if (sender != null && !sender.equals(source)) {
      gapsNs.add(datagram.timeNs() - lastDataNs);
    }
    sender = source;
    lastDataNs = datagram.timeNs();
    addData(packet);
  }

  private void addData(byte[] packet) {
    long number = Norm.get(packet, OBJECT_HIGH, 6) << 16 | Norm.get(packet, OBJECT_LOW, 2);
    ObjectId object = new ObjectId(Norm.get(packet, EPOCH, 6), number);
    long size = Norm.get(packet, SIZE, 6);
    long symbol = Norm.get(packet, SYMBOL, 2);
    epochs.add(object.epoch());
    expectSame(sizes, object, size);
    if (symbol == 0 && Norm.get(packet, BLOCK, 4) == 0) {
      byte[] beginning = Arrays.copyOfRange(packet, 4 * packet[1], packet.length);
      expectSame(beginnings, object, Arrays.hashCode(beginning));
    }
    if (symbol < Norm.get(packet, BLOCK_LENGTH, 2) && (packet[FLAGS] & REPAIR) == 0) {
      sourceBytesBySize.merge(size, Norm.get(packet, SEGMENT, 2), Long::sum);
      if (!gapsNs.isEmpty()) {
        resumedAtBySize.merge(size, Norm.get(packet, BLOCK, 4), Math::min);
      }
    }
  }

  private <T> void expectSame(Map<ObjectId, T> seen, ObjectId object, T value) {
    if (!value.equals(seen.computeIfAbsent(object, first -> value))) {
      reused.add(object);
    }
  }
}
