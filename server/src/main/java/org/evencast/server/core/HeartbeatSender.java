package org.evencast.server.core;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.evencast.server.adapt.Beat;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Packet;
import org.evencast.wire.Position;
import org.jspecify.annotations.Nullable;

/** Sends a channel's heartbeats, and the commands by which stock receivers follow it. */
final class HeartbeatSender {
  /** Stations ask only for what a heartbeat has marked as sent, so this delays every repair. */
  private static final long BUSY_NS = 50_000_000;

  private static final long IDLE_NS = 1_000_000_000;

  /** The most of a channel's cap that heartbeats take, as long as they stay this frequent. */
  private static final double CAP_SHARE = 0.15;

  /** Stations stop asking a server that has been silent for 5 s. */
  private static final long SPARSEST_NS = 4_000_000_000L;

  /** A station needs two to take up a stream, and the first file follows soon. */
  private static final int OPENING_BEATS = 3;

  private static final long SQUELCH_GAP_NS = 100_000_000;

  private enum Command {
    FLUSH,
    PROBE,
    SQUELCH
  }

  private final ArrayDeque<Command> commands = new ArrayDeque<>();
  private final PacketEmitter emitter;
  private final PassSender passes;
  private final Repairs repairs;
  private final Stations stations;
  private final StatusKeeper status;
  private final LinkBudget budget;
  private @Nullable Outgoing lastPassed;
  private @Nullable ReceiptGate receipts;
  private Packet.Kind kind = Packet.Kind.HEARTBEAT;
  private long intervalNs = BUSY_NS;
  private long leastIntervalNs;
  private int beats;
  private long beatNs;
  private long squelchNs;

  HeartbeatSender(
      PacketEmitter emitter,
      PassSender passes,
      Repairs repairs,
      Stations stations,
      StatusKeeper status,
      LinkBudget budget,
      long nowNs) {
    this.emitter = emitter;
    this.passes = passes;
    this.repairs = repairs;
    this.stations = stations;
    this.status = status;
    this.budget = budget;
    beatNs = nowNs - IDLE_NS;
    squelchNs = beatNs;
  }

  /** Something has happened that stations should hear of soon. */
  void quicken() {
    intervalNs = BUSY_NS;
  }

  void askForReceipts(ReceiptGate gate) {
    receipts = gate;
  }

  void hideFromReleaseOne() {
    kind = Packet.Kind.HIDDEN_HEARTBEAT;
  }

  void passed(Outgoing object) {
    if (lastPassed == null || object.number() > lastPassed.number()) {
      lastPassed = object;
    }
    quicken();
  }

  void squelch(long nowNs) {
    if (nowNs - squelchNs >= SQUELCH_GAP_NS && !commands.contains(Command.SQUELCH)) {
      squelchNs = nowNs;
      commands.add(Command.SQUELCH);
    }
  }

  long dueAt() {
    if (status.isAwaitingFirst()) {
      return Transmitter.NEVER;
    }
    return commands.isEmpty() ? beatNs + Math.max(intervalNs, leastIntervalNs) : beatNs;
  }

  /** Sends one packet; returns its bytes on the link. */
  int send(ChannelSettings settings, long nowNs) {
    Command command = commands.poll();
    if (command == null) {
      return beat(settings, nowNs);
    }
    return switch (command) {
      case FLUSH -> lastPassed != null && passes.isIdle() ? emitter.flush(lastPassed) : 0;
      case PROBE -> emitter.probe(budget.clockUs(nowNs));
      case SQUELCH -> emitter.squelch(status.retained.object());
    };
  }

  private int beat(ChannelSettings settings, long nowNs) {
    long clockUs = budget.clockUs(nowNs);
    status.refresh(settings, firstUnsent(), clockUs / 1000, nowNs);
    byte[] encoded = status.encoded();
    if (encoded == null) {
      return 0;
    }
    boolean busy = !passes.isIdle() || (budget.link.adapts() && !repairs.isIdle());
    stations.onBeat(new Beat(clockUs, emitter.writer.packets(), budget.sentBytes, busy));
    stations.review(passes.bytesPassed(), nowNs);
    emitter.writer.advertiseGrtt(stations.roundTripNs());
    if (settings.stock()) {
      commands.add(Command.PROBE);
    }
    if (passes.isIdle() && (settings.stock() || intervalNs == 4 * BUSY_NS)) {
      commands.add(Command.FLUSH);
    }
    beatNs = nowNs;
    intervalNs = busy ? BUSY_NS : Math.min(IDLE_NS, 2 * intervalNs);
    List<Heartbeat.Open> open = new ArrayList<>();
    long horizon = listOpen(open);
    Heartbeat heartbeat =
        new Heartbeat(
            clockUs,
            budget.wallMs(nowNs),
            emitter.writer.packets(),
            stations.active(),
            stations.reportIntervalMs(),
            horizon,
            open,
            stations.someLimited(),
            encoded);
    int bytes = emitter.message(kind, withReceiptsWanted(heartbeat).encode());
    beats = Math.min(OPENING_BEATS, beats + 1);
    leastIntervalNs =
        beats < OPENING_BEATS
            ? 0
            : (long)
                Math.min(
                    SPARSEST_NS, 8e9 * bytes / (CAP_SHARE * (double) settings.maxBitsPerSecond()));
    return bytes;
  }

  private Heartbeat withReceiptsWanted(Heartbeat heartbeat) {
    if (receipts == null) {
      return heartbeat;
    }
    int room = receipts.wantsMore() ? heartbeat.roomForWanted() : 0;
    Heartbeat wanting = heartbeat.wanting(receipts.takeWanted(room));
    if (receipts.wantsMore()) {
      quicken();
    }
    return wanting;
  }

  private Position firstUnsent() {
    for (PassState state : passes.firstPasses()) {
      if (!state.begun) {
        return state.pass.position();
      }
    }
    return status.next;
  }

  /** Lists as many open objects as fit, and returns the horizon up to which that list is whole. */
  private long listOpen(List<Heartbeat.Open> open) {
    for (PassState state : passes.firstPasses()) {
      long number = state.pass.object().number();
      int last = open.size() - 1;
      if (last >= 0
          && open.get(last).to() == number
          && open.get(last).blocksSent() == state.blocksSent()) {
        open.set(last, new Heartbeat.Open(open.get(last).from(), number + 1, state.blocksSent()));
      } else if (open.size() < Heartbeat.MAX_OPEN) {
        open.add(new Heartbeat.Open(number, number + 1, state.blocksSent()));
      } else {
        return number;
      }
    }
    return status.next.object();
  }
}
