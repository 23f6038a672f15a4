package org.evencast.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.evencast.common.host.SystemHost;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.MulticastReceiver;
import org.evencast.common.net.MulticastSender;
import org.evencast.common.net.PacketLoop;
import org.evencast.common.net.SenderOptions;
import org.evencast.wire.Announcement;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Description;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Layout;
import org.evencast.wire.Nack;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;
import org.evencast.wire.Report;
import org.evencast.wire.Request;
import org.evencast.wire.Sha256;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;

/** Listens to a group on loopback, and rebuilds objects from their source symbols. */
@SuppressWarnings("NonAtomicVolatileUpdate") // Only the reading thread writes.
final class Tap implements AutoCloseable {
  /** An object of one epoch. */
  record Key(long epoch, long object) {}

  /** A file as it arrived; one that expired has no content. */
  record Arrival(long epoch, long number, String name, ByteBuffer content, boolean expired) {}

  private final PacketLoop loop = SystemHost.INSTANCE.newLoop("tap");
  private final Packet packet = new Packet();
  private final Map<Key, Description> descriptions = new LinkedHashMap<>();
  private final Map<Key, byte[]> contents = new HashMap<>();
  private final List<String> faults = new ArrayList<>();
  private final MulticastSender nacks;

  volatile Status status;
  volatile Announcement announcement;
  volatile InetSocketAddress sender;
  volatile long sourceSymbols;
  volatile long repairs;

  Tap(GroupAddress... groups) {
    nacks =
        loop.openSender(
            groups[0],
            new SenderOptions("lo", 0, 0, false),
            (data, offset, length, from, nowNs) -> {});
    for (GroupAddress group : groups) {
      MulticastReceiver receiver = loop.join(group, "lo", this::onDatagram);
      await().until(() -> receiver.localAddress().isPresent());
    }
  }

  private synchronized void onDatagram(
      byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
    try {
      packet.parse(data, offset, length);
      Key key = new Key(packet.epoch(), packet.object());
      switch (packet.kind()) {
        case ANNOUNCEMENT -> announcement = Announcement.decode(packet.content());
        case HEARTBEAT -> {
          sender = from;
          status = Status.decode(Heartbeat.decode(packet.reader()).status());
        }
        case INFO -> {
          Description description = Description.decode(packet.content());
          Description before = descriptions.put(key, description);
          if (before != null && !before.equals(description)) {
            faults.add(key + " was both " + before + " and " + description);
          }
        }
        case DATA -> onSymbol(key);
        default -> {}
      }
    } catch (WireException e) {
      faults.add(e.getMessage());
    }
  }

  private synchronized void onSymbol(Key key) {
    Layout layout = packet.layout();
    int block = (int) packet.block();
    if (packet.isRepair()) {
      repairs++;
    } else if (packet.symbol() < layout.blockLength(block)) {
      sourceSymbols++;
      byte[] content = contents.computeIfAbsent(key, unused -> new byte[(int) layout.size()]);
      packet.copyContent(
          content, (int) layout.blockOffset(block) + packet.symbol() * layout.segmentSize());
    }
  }

  synchronized List<Description> descriptions() {
    return List.copyOf(descriptions.values());
  }

  /** The files of every object that matches its hash, in the order of their first packets. */
  synchronized List<Arrival> arrivals() throws WireException {
    assertThat(faults).isEmpty();
    List<Arrival> files = new ArrayList<>();
    for (Map.Entry<Key, Description> object : descriptions.entrySet()) {
      Description description = object.getValue();
      byte[] content = contents.getOrDefault(object.getKey(), new byte[0]);
      if (!Sha256.of(Sha256.newDigest().digest(content)).equals(description.hash())) {
        continue;
      }
      BundleIndex index =
          description.isBundle()
              ? BundleIndex.decode(content, content.length)
              : new BundleIndex(
                  List.of(new BundleIndex.Entry(description.name(), content.length, 0, 0, false)));
      int at = content.length - (int) index.bodyBytes();
      long number = description.position().file();
      for (BundleIndex.Entry entry : index.entries()) {
        files.add(
            new Arrival(
                description.epoch(),
                number++,
                entry.name(),
                ByteBuffer.wrap(content, at, (int) entry.bodyBytes()).slice(),
                entry.expired()));
        at += (int) entry.bodyBytes();
      }
    }
    return files;
  }

  /** Asks for all of an object, as a station of that name. */
  void nack(InetSocketAddress to, String station, long object) {
    StreamId stream = status.stream();
    Nack nack =
        new Nack(
            station.hashCode(),
            stream.sourceId(),
            0,
            0,
            stream.epoch(),
            new Report(station, 0, 1000, 0, 1, 0),
            List.of(Request.objects(object, object)));
    send(to, nack.encode(0, Norm.FEC_SMALL_BLOCK));
  }

  void send(InetSocketAddress to, byte[] datagram) {
    loop.run(
        () -> {
          nacks.sendTo(to, datagram, datagram.length);
          nacks.flush();
        });
  }

  @Override
  public void close() {
    loop.close();
  }
}
