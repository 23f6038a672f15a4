package org.evencast.server.daemon;

import static java.util.Objects.requireNonNull;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Counters;
import org.evencast.server.core.ChannelPort;
import org.evencast.server.core.ChannelSender;
import org.evencast.server.core.ChannelSettings;
import org.evencast.server.core.Lane;
import org.evencast.server.core.Outgoing;
import org.evencast.server.core.Pass;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.core.Transmitter;
import org.evencast.server.queue.QueueState;
import org.evencast.server.store.StreamHistory;
import org.evencast.server.store.StreamHistory.Span;
import org.evencast.wire.FileList;
import org.evencast.wire.Nack;
import org.evencast.wire.Position;
import org.jspecify.annotations.Nullable;

/**
 * A channel's streams on the air: the current one, and earlier ones for as long as they have
 * objects to complete or repair. Each costs heartbeats, and stations follow only so many on a
 * group, so all but the latest take turns. Confined to the packet loop.
 */
final class StreamSenders {
  /** So many of the latest earlier streams stay on the air. Stations of release 1 get no others. */
  private static final int STAYING = 8;

  /** So many others have their turn at once. Only passes that are unfinished can make it more. */
  private static final int TURNS = 8;

  /** A turn ends when nobody has asked for this long, by when stations have seen what they lack. */
  private static final long QUIET_TURN_NS = Duration.ofSeconds(10).toNanos();

  /** A station that never stops asking cannot keep the other streams waiting. */
  private static final long LONGEST_TURN_NS = Duration.ofMinutes(10).toNanos();

  /** Time for stations to hear that a stream has nothing more for them. */
  private static final long FAREWELL_NS = Duration.ofSeconds(15).toNanos();

  /** Makes a stream's port, given where its recalled objects go. */
  interface Ports {
    ChannelPort create(Consumer<List<Outgoing>> recalled);
  }

  private static final class OnAir {
    final Span span;
    final boolean stays;
    final long sinceNs;
    @Nullable ChannelSender sender;
    long retainedUntilNs;

    OnAir(Span span, boolean stays, long nowNs) {
      this.span = span;
      this.stays = stays;
      sinceNs = nowNs;
      retainedUntilNs = nowNs;
    }

    ChannelSender sender() {
      return requireNonNull(sender);
    }
  }

  private final HostClock clock;
  final ChannelSender current;

  private final Transmitter transmitter;
  private final StreamHistory history;
  private final Ports ports;
  private final Counters<ServerCounter> counters;

  /** The current stream comes last. */
  private final List<OnAir> all = new ArrayList<>();

  /** The streams that wait for a turn, the next first. */
  private final Deque<Span> waiting = new ArrayDeque<>();

  private Position passed;
  private Position retained;

  StreamSenders(
      HostClock clock,
      Transmitter transmitter,
      StreamHistory history,
      QueueState queue,
      ChannelSettings settings,
      Ports ports,
      Counters<ServerCounter> counters) {
    this.clock = clock;
    this.transmitter = transmitter;
    this.history = history;
    this.ports = ports;
    this.counters = counters;
    passed = queue.passed();
    retained = queue.retained();
    long nowNs = clock.nanos();
    OnAir newest = new OnAir(history.current(), true, nowNs);
    current =
        transmitter.add(
            newest.span.id(),
            settings,
            queue.next(),
            ports.create(found -> newest.sender().recalled(found)),
            counters,
            nowNs);
    newest.sender = current;
    all.add(newest);
    if (!settings.stock()) {
      serveEarlier(nowNs);
    }
    declareLineages();
  }

  /** An empty stream takes turns too, since stations learn from its status what came before it. */
  private void serveEarlier(long nowNs) {
    List<Span> earlier =
        history.spans().stream().filter(span -> !span.isCurrent() && isRetained(span)).toList();
    List<Span> filled = earlier.stream().filter(span -> !span.isEmpty()).toList();
    List<Span> latest = filled.subList(Math.max(0, filled.size() - STAYING), filled.size());
    for (Span span : earlier) {
      if (latest.contains(span) || hasPassesLeft(span)) {
        putOnAir(span, latest.contains(span), nowNs);
      } else {
        waiting.add(span);
      }
    }
    beginTurns(nowNs);
  }

  /** What an earlier stream has yet to send in a lane goes before anything new. */
  long room(Lane lane) {
    long room = Long.MAX_VALUE;
    for (OnAir stream : all) {
      room = Math.min(room, stream.sender().room(lane));
    }
    return room;
  }

  void admit(Pass pass, long nowNs) {
    senderOf(pass.object().number()).orElseThrow().admit(pass, nowNs);
  }

  void floors(Position passed, Position retained) {
    this.passed = passed;
    this.retained = retained;
    all.forEach(this::declareFloors);
  }

  /** Names the files of one object in their stream's file lists. */
  void list(List<FileList.Entry> files) {
    senderOf(files.get(0).object()).ifPresent(sender -> sender.list(files, clock.nanos()));
  }

  void onNack(Nack nack, InetSocketAddress from, long nowNs) {
    for (OnAir stream : all) {
      if (stream.span.id().epoch() == nack.epoch()) {
        stream.sender().onNack(nack, from, nowNs);
        return;
      }
    }
    // Stations go on for a few seconds after a turn, which is no fault of theirs.
    if (waiting.stream().noneMatch(span -> span.id().epoch() == nack.epoch())) {
      current.onNack(nack, from, nowNs);
    }
  }

  void configure(ChannelSettings settings) {
    all.forEach(stream -> stream.sender().configure(settings, clock.nanos()));
  }

  /** Turns do not count, since a new one is always beginning. */
  long quietNs() {
    return all.stream()
        .filter(stream -> stream.stays)
        .mapToLong(stream -> stream.sender().quietNs(clock.nanos()))
        .min()
        .orElseThrow();
  }

  /**
   * About once a second.
   *
   * @param signed whether stations may have {@code trust}. Those of release 1 then take an earlier
   *     stream for a recording, and raise an alarm for as long as they hear it
   */
  void tick(boolean signed) {
    long nowNs = clock.nanos();
    waiting.removeIf(span -> !isRetained(span));
    boolean othersWait = !waiting.isEmpty();
    for (OnAir stream : List.copyOf(all.subList(0, all.size() - 1))) {
      if (signed && stream.sender().quietNs(nowNs) > FAREWELL_NS) {
        stream.sender().hideFromReleaseOne();
      }
      if (isRetained(stream.span)) {
        stream.retainedUntilNs = nowNs;
        if (othersWait && hasHadItsTurn(stream, nowNs)) {
          takeOffAir(stream);
          waiting.add(stream.span);
        }
      } else if (nowNs - stream.retainedUntilNs > FAREWELL_NS) {
        takeOffAir(stream);
      }
    }
    beginTurns(nowNs);
    declareLineages();
  }

  void close() {
    waiting.clear();
    all.forEach(stream -> transmitter.remove(stream.sender()));
  }

  private boolean hasHadItsTurn(OnAir stream, long nowNs) {
    return !stream.stays
        && !hasPassesLeft(stream.span)
        && (stream.sender().quietNs(nowNs) > QUIET_TURN_NS
            || nowNs - stream.sinceNs > LONGEST_TURN_NS);
  }

  private void beginTurns(long nowNs) {
    while (!waiting.isEmpty() && all.stream().filter(stream -> !stream.stays).count() < TURNS) {
      // Release 1 would write the stream off after each turn.
      putOnAir(waiting.remove(), false, nowNs).hideFromReleaseOne();
    }
  }

  private ChannelSender putOnAir(Span span, boolean stays, long nowNs) {
    OnAir stream = new OnAir(span, stays, nowNs);
    ChannelPort port = ports.create(found -> stream.sender().recalled(found));
    stream.sender = transmitter.addEarlier(current, span.id(), span.end(), port, counters, nowNs);
    all.add(all.size() - 1, stream);
    declareFloors(stream);
    return stream.sender();
  }

  private void takeOffAir(OnAir stream) {
    transmitter.remove(stream.sender());
    all.remove(stream);
  }

  private void declareFloors(OnAir stream) {
    stream.sender().floors(stream.span.clamp(passed), stream.span.clamp(retained));
  }

  private void declareLineages() {
    for (OnAir stream : all) {
      stream.sender().declare(history.lineageOf(stream.span, retained, this::isServed));
    }
  }

  private boolean isServed(Span span) {
    return waiting.contains(span) || all.stream().anyMatch(stream -> stream.span.equals(span));
  }

  /** Whether retention has yet to reach its end. */
  private boolean isRetained(Span span) {
    return retained.object() < span.end().object();
  }

  private boolean hasPassesLeft(Span span) {
    return span.clamp(passed).object() < span.end().object();
  }

  private Optional<ChannelSender> senderOf(long object) {
    for (OnAir stream : all) {
      if (object >= stream.span.first().object() && object < stream.span.end().object()) {
        return Optional.of(stream.sender());
      }
    }
    return Optional.empty();
  }
}
