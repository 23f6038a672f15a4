package org.evencast.client.core;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Random;
import org.evencast.common.metrics.Counters;
import org.evencast.common.util.BufferPool;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Lineage;
import org.evencast.wire.Packet;
import org.evencast.wire.PacketWriter;
import org.evencast.wire.Position;
import org.evencast.wire.Statement;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;
import org.junit.jupiter.api.Test;

/** When a station takes a stream that it no longer hears for ended. */
class SilentStreamTest implements SessionPort {
  private static final long SECOND_NS = 1_000_000_000;

  private final ReceiverCore core =
      new ReceiverCore(
          new ReceiverSettings(1, "north", false, false, 10, 1 << 20, 1 << 20),
          new BufferPool(0),
          new Random(1),
          () -> {});
  private final Session session = core.join(this, new Counters<>(ClientCounter.class), 0, false);
  private long nowNs;

  @Test
  void theTimeForWhichTheServerWasDownDoesNotCount() throws WireException {
    hear(20, 1, 2);
    hear(60);

    hear(3, 2, 3);

    assertThat(followedEpochs()).containsExactly(1L, 2L, 3L);
  }

  @Test
  void itEndsOnceOnlyOthersHaveBeenHeardForTenSeconds() throws WireException {
    hear(20, 1);
    hear(60);

    hear(13, 2);

    assertThat(followedEpochs()).containsExactly(2L);
  }

  /** Lets time pass, with a heartbeat of each of these streams every second. */
  private void hear(int seconds, long... epochs) throws WireException {
    for (int second = 0; second < seconds; second++) {
      nowNs += SECOND_NS;
      for (long epoch : epochs) {
        session.onPacket(
            heartbeat(epoch), new InetSocketAddress(InetAddress.getLoopbackAddress(), 1), nowNs);
      }
      core.poll(nowNs);
    }
  }

  private Packet heartbeat(long epoch) throws WireException {
    StreamId id = new StreamId("centre", "seviri", epoch);
    Position start = Position.START;
    byte[] status =
        new Status(id, start, start, start, List.of(), false, null, null, Lineage.NONE).encode();
    Heartbeat heartbeat =
        new Heartbeat(nowNs / 1000, 0, 0, 0, 1000, 0, List.of(), List.of(), status);
    byte[] bytes = new byte[PacketWriter.MAX_PACKET];
    Packet packet = new Packet();
    packet.parse(
        bytes, 0, new PacketWriter(id).message(bytes, Packet.Kind.HEARTBEAT, heartbeat.encode()));
    return packet;
  }

  private List<Long> followedEpochs() {
    return session.streams(nowNs).stream().map(stream -> stream.id().epoch()).toList();
  }

  /** The streams carry no files, so their port need only start them and say no to the rest. */
  @Override
  public StreamPort open(StreamId id, Position start, Encounter encounter, Stream stream) {
    return (StreamPort)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {StreamPort.class},
            (port, method, arguments) ->
                method.getReturnType() == Resume.class
                    ? new Resume(0, new Ranges(), List.of())
                    : false);
  }

  @Override
  public void authenticate(Statement kind, byte[] statement, Runnable then) {
    then.run();
  }

  @Override
  public void sendNack(StreamId id, InetSocketAddress to, byte[] nack) {}
}
