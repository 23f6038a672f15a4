package org.evencast.server.core;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends what nobody asked for: each object's INFO, source and parity. A block in flight sends a
 * symbol whenever it is due, and another block is opened only when none is. With no spread a block
 * is always due, so blocks follow each other; with one, just enough of them interleave to fill the
 * channel, and a congested channel only widens their spacing.
 */
@SuppressWarnings("EnumOrdinal") // The ordinal is only an index, and is never stored.
final class PassSender {
  /** Blocks this short need so little of the link that they may start ahead of those in flight. */
  private static final int SHORT_BLOCK = 8;

  private static final int MAX_FLIGHTS = 4096;

  /** Keeps the copies of an INFO out of one burst of loss. */
  private static final long INFO_SPACING_NS = 2_000_000;

  private static final long PROGRESS_NS = 1_000_000_000;

  /** A block that is being sent. Without a read, it stands for the copies of an INFO. */
  private static final class Flight {
    final PassState state;
    final @Nullable BlockRead read;
    final int packets;
    final long spacingNs;
    int sent;
    long dueNs;

    Flight(PassState state, @Nullable BlockRead read, int packets, long spacingNs) {
      this.state = state;
      this.read = read;
      this.packets = packets;
      this.spacingNs = spacingNs;
    }
  }

  private final List<LaneQueue> lanes = new ArrayList<>();
  private final PriorityQueue<Flight> flights =
      new PriorityQueue<>((a, b) -> Long.signum(a.dueNs - b.dueNs));
  private final Set<PassState> firstPasses = new LinkedHashSet<>();
  private final ChannelPort port;
  private final LinkBudget budget;
  private final PacketEmitter emitter;
  private final ParityPolicy policy;
  private final ObjLongConsumer<PassState> onEnd;
  private double bytesPerSecond;
  private long turnBytes;
  private long bytesPassed;
  private int passes;

  PassSender(
      ChannelPort port,
      LinkBudget budget,
      PacketEmitter emitter,
      ParityPolicy policy,
      ObjLongConsumer<PassState> onEnd) {
    this.port = port;
    this.budget = budget;
    this.emitter = emitter;
    this.policy = policy;
    this.onEnd = onEnd;
    for (int i = 0; i < Lane.values().length; i++) {
      lanes.add(new LaneQueue(port, budget, policy, budget.wake));
    }
  }

  void setRate(double channelBytesPerSecond) {
    bytesPerSecond = channelBytesPerSecond;
  }

  long room(Lane lane) {
    return lanes.get(lane.ordinal()).room(bytesPerSecond);
  }

  void add(PassState state) {
    passes++;
    lanes.get(state.pass.lane().ordinal()).add(state);
    if (state.pass.lane() != Lane.REPEAT) {
      firstPasses.add(state);
    }
  }

  /** The first passes that are not over, in the order of their numbers. */
  Collection<PassState> firstPasses() {
    return firstPasses;
  }

  boolean isIdle() {
    return passes == 0;
  }

  long bytesPassed() {
    return bytesPassed;
  }

  /** When there is next a packet to send; {@link Transmitter#NEVER} if that depends on others. */
  long dueAt(long nowNs) {
    if (passes == 0) {
      return Transmitter.NEVER;
    }
    Flight first = flights.peek();
    long dueNs = first == null ? Transmitter.NEVER : first.dueNs;
    return dueNs > nowNs && nextLane() != null ? nowNs : dueNs;
  }

  /** Sends one packet, if one is due; returns its bytes on the link. */
  int send(long nowNs) {
    Flight flight = flights.peek();
    LaneQueue lane = null;
    if (flight == null || flight.dueNs > nowNs) {
      lane = nextLane();
      flight = null;
    } else if (flight.spacingNs > 0 && flights.size() < MAX_FLIGHTS) {
      LaneQueue small = lanes.get(Lane.SMALL.ordinal());
      lane = small.openable() >= 0 && small.openable() <= SHORT_BLOCK ? small : null;
    }
    if (lane != null) {
      flight = open(lane, nowNs);
      return flight == null ? 0 : advance(flight, false, nowNs);
    }
    return flight == null ? 0 : advance(flight, true, nowNs);
  }

  void close() {
    lanes.forEach(LaneQueue::close);
  }

  private @Nullable LaneQueue nextLane() {
    LaneQueue best = null;
    for (int i = 0; i < lanes.size() && flights.size() < MAX_FLIGHTS; i++) {
      LaneQueue lane = lanes.get(i);
      lane.readAhead(bytesPerSecond);
      // A lane that was idle starts level with the others; it has earned nothing.
      lane.turnBytes = Math.max(lane.turnBytes, turnBytes);
      if (lane.openable() >= 0 && (best == null || lane.turnBytes < best.turnBytes)) {
        best = lane;
      }
    }
    return best;
  }

  private @Nullable Flight open(LaneQueue lane, long nowNs) {
    PassState state = Objects.requireNonNull(lane.head());
    boolean hadRoom = lane.room(bytesPerSecond) > 0;
    BlockRead read = lane.open();
    lane.readAhead(bytesPerSecond);
    if (!hadRoom && lane.room(bytesPerSecond) > 0) {
      port.roomMade();
    }
    state.flights++;
    if (read == null) {
      int copies = 1 + policy.unasked(1);
      return new Flight(state, null, copies, Math.max(INFO_SPACING_NS, policy.spreadNs() / copies));
    }
    if (state.broken) {
      budget.giveBuffer(read);
      land(state, nowNs);
      return null;
    }
    if (read.blockLength > SHORT_BLOCK || policy.spreadNs() == 0) {
      turnBytes = Math.max(turnBytes, lane.turnBytes);
      lane.turnBytes += read.length();
    }
    int packets = read.blockLength + read.parity;
    return new Flight(state, read, packets, policy.spreadNs() / packets);
  }

  private int advance(Flight flight, boolean queued, long nowNs) {
    BlockRead read = flight.read;
    int bytes =
        read == null
            ? emitter.info(flight.state.pass.object(), false)
            : emitter.symbol(read, flight.sent, false);
    boolean over = ++flight.sent == flight.packets;
    if (queued && !over && flight.spacingNs == 0) {
      return bytes;
    }
    if (queued) {
      flights.remove();
    }
    if (!over) {
      flight.dueNs = nowNs + flight.spacingNs;
      flights.add(flight);
      return bytes;
    }
    if (read != null) {
      flight.state.sent.add(read.block);
      bytesPassed += read.length();
      budget.giveBuffer(read);
    }
    land(flight.state, nowNs);
    return bytes;
  }

  private void land(PassState state, long nowNs) {
    state.flights--;
    state.known.blocksSent = Math.max(state.known.blocksSent, state.blocksSent());
    if (state.flights == 0 && state.isAllOpened()) {
      passes--;
      firstPasses.remove(state);
      onEnd.accept(state, nowNs);
    } else if (nowNs - state.reportedNs >= PROGRESS_NS) {
      state.reportedNs = nowNs;
      port.progressed(state.pass, state.blocksSent());
    }
  }
}
