package org.evencast.server.daemon;

import static java.util.Objects.requireNonNull;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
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
 * objects to complete or repair. Confined to the packet loop.
 */
final class StreamSenders {
  /** Stations follow only so many streams on a group. Those with passes to finish come on top. */
  private static final int MOST_EARLIER = 8;

  /** Time for stations to hear that a stream has nothing more for them. */
  private static final long FAREWELL_NS = Duration.ofSeconds(15).toNanos();

  /** Makes a stream's port, given where its recalled objects go. */
  interface Ports {
    ChannelPort create(Consumer<List<Outgoing>> recalled);
  }

  private static final class OnAir {
    final Span span;
    @Nullable ChannelSender sender;
    long retainedUntilNs;

    OnAir(Span span, long nowNs) {
      this.span = span;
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
  private final List<OnAir> all = new ArrayList<>();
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
    retained = queue.retained();
    long nowNs = clock.nanos();
    OnAir newest = new OnAir(history.current(), nowNs);
    current =
        transmitter.add(
            newest.span.id(),
            settings,
            queue.next(),
            ports.create(found -> newest.sender().recalled(found)),
            counters,
            nowNs);
    newest.sender = current;
    for (Span span : settings.stock() ? List.<Span>of() : earlierToServe(queue)) {
      OnAir earlier = new OnAir(span, nowNs);
      earlier.sender =
          transmitter.addEarlier(
              current,
              span.id(),
              span.end(),
              ports.create(found -> earlier.sender().recalled(found)),
              counters,
              nowNs);
      all.add(earlier);
    }
    all.add(newest);
    declareLineages();
  }

  private List<Span> earlierToServe(QueueState queue) {
    List<Span> spans =
        history.spans().stream().filter(span -> !span.isCurrent() && isRetained(span)).toList();
    List<Span> latest = spans.subList(Math.max(0, spans.size() - MOST_EARLIER), spans.size());
    return spans.stream()
        .filter(span -> latest.contains(span) || span.end().object() > queue.passed().object())
        .toList();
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
    this.retained = retained;
    for (OnAir stream : all) {
      stream.sender().floors(stream.span.clamp(passed), stream.span.clamp(retained));
    }
  }

  /** Names the files of one object in their stream's file lists. */
  void list(List<FileList.Entry> files) {
    senderOf(files.get(0).object()).ifPresent(sender -> sender.list(files, clock.nanos()));
  }

  void onNack(Nack nack, InetSocketAddress from, long nowNs) {
    ChannelSender recipient = current;
    for (OnAir stream : all) {
      recipient = stream.span.id().epoch() == nack.epoch() ? stream.sender() : recipient;
    }
    recipient.onNack(nack, from, nowNs);
  }

  void configure(ChannelSettings settings) {
    all.forEach(stream -> stream.sender().configure(settings, clock.nanos()));
  }

  long quietNs() {
    return all.stream()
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
    for (OnAir stream : List.copyOf(all.subList(0, all.size() - 1))) {
      if (isRetained(stream.span)) {
        stream.retainedUntilNs = nowNs;
      } else if (nowNs - stream.retainedUntilNs > FAREWELL_NS) {
        transmitter.remove(stream.sender());
        all.remove(stream);
      }
      if (signed && stream.sender().quietNs(nowNs) > FAREWELL_NS) {
        stream.sender().hideFromReleaseOne();
      }
    }
    declareLineages();
  }

  void close() {
    all.forEach(stream -> transmitter.remove(stream.sender()));
  }

  private void declareLineages() {
    for (OnAir stream : all) {
      stream
          .sender()
          .declare(
              history.lineageOf(
                  stream.span,
                  retained,
                  span -> all.stream().anyMatch(other -> other.span.equals(span))));
    }
  }

  private boolean isRetained(Span span) {
    return span.clamp(retained).object() < span.end().object();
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
