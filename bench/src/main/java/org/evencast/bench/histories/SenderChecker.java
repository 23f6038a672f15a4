package org.evencast.bench.histories;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.evencast.bench.simhost.Machine;
import org.evencast.bench.simhost.SimNetwork;
import org.evencast.bench.simhost.World;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/** Watches the air: no number stands for two objects, and no two nodes send at once. */
final class SenderChecker implements SimNetwork.Tap {
  private record ObjectNumber(int sourceId, long epoch, long object) {}

  private final World world;
  private final Centre centre;
  private final Packet packet = new Packet();
  private final Map<ObjectNumber, ByteBuffer> descriptions = new HashMap<>();
  private @Nullable Machine sender;
  private @Nullable Machine before;
  private long changedNs;

  SenderChecker(World world, Centre centre) {
    this.world = world;
    this.centre = centre;
  }

  @Override
  public void sent(Machine from, InetSocketAddress to, byte[] bytes, int length) {
    if (centre.has(from)) {
      checkTurn(from);
      if (Norm.findSeal(bytes, 0, length) < 0) {
        checkNumber(bytes, length);
      }
    }
  }

  /** Only a handover can bring a node back sooner than a lease lasts, and that takes a look. */
  private void checkTurn(Machine from) {
    if (!from.equals(sender)) {
      if (from.equals(before) && world.events.now() - changedNs < 40 * Dice.MS) {
        world.fail("two senders: " + from.name + " sends beside another node");
      }
      before = sender;
      sender = from;
      changedNs = world.events.now();
    }
  }

  private void checkNumber(byte[] bytes, int length) {
    try {
      packet.parse(bytes, 0, length);
    } catch (WireException e) {
      throw new IllegalStateException("a server has sent a malformed packet", e);
    }
    if (packet.kind() == Packet.Kind.INFO) {
      ObjectNumber number = new ObjectNumber(packet.sourceId(), packet.epoch(), packet.object());
      ByteBuffer description = ByteBuffer.wrap(packet.content());
      if (!descriptions.computeIfAbsent(number, first -> description).equals(description)) {
        world.fail("reused number: " + number + " stands for two objects");
      }
    }
  }
}
