package org.evencast.client.daemon;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.evencast.client.core.StreamView;
import org.evencast.client.publish.FileListener;
import org.evencast.client.publish.PublishedFile;
import org.evencast.client.settings.Subscription;
import org.evencast.client.settings.Subscriptions;
import org.evencast.client.status.ClientStatus.LateFile;
import org.evencast.client.status.ClientStatus.Timeliness;
import org.evencast.client.status.Latency;
import org.evencast.common.files.FileNames;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.status.Wording;
import org.evencast.common.util.LogLimit;
import org.evencast.wire.StreamId;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Times each delivery against its subscription's deadline. Thread-safe, and it never waits long.
 */
final class Latencies implements FileListener {
  private static final Logger LOG = LoggerFactory.getLogger(Latencies.class);
  private static final int MOST_LATE = 50;
  private static final int MOST_EARLY = 20_000;

  private record Timed(Latency latency, Metrics metrics) {}

  private record Early(PublishedFile delivery, long timeMs) {}

  private final Metrics metrics;
  private final HostClock clock;
  private final Map<GroupAddress, Timed> groups = new HashMap<>();
  private final Map<StreamId, Latency> streams = new HashMap<>();
  private final Deque<LateFile> late = new ArrayDeque<>();

  /** Deliveries of a new stream, which wait until {@link #follow} has learnt its deadline. */
  private final List<Early> early = new ArrayList<>();

  private final LogLimit warnings = new LogLimit(1, Duration.ofMinutes(1));

  Latencies(Metrics metrics, HostClock clock) {
    this.clock = clock;
    this.metrics = metrics;
  }

  @Override
  public void delivered(PublishedFile delivery) {
    if (delivery.queuedUs() != 0) {
      Optional<LateFile> toLog =
          time(delivery, clock.millis()).filter(file -> warnings.allows(clock.nanos()));
      toLog.ifPresent(
          file ->
              LOG.warn(
                  "Channel {}: {} took {}, past the deadline of {}; the status page lists any more in the next minute",
                  file.channel(),
                  FileNames.printable(file.name()),
                  Wording.seconds(file.latencySeconds()),
                  Wording.seconds(file.deadlineSeconds())));
    }
  }

  /** About once a second: follows the joined groups, their servers' clocks and their deadlines. */
  synchronized void follow(List<ClientSnapshot.Joined> joined, Subscriptions subscriptions) {
    long nowMs = clock.millis();
    Set<GroupAddress> left = new HashSet<>(groups.keySet());
    joined.forEach(group -> left.remove(group.address()));
    left.forEach(address -> requireNonNull(groups.remove(address)).metrics.withdraw());
    streams.clear();
    for (ClientSnapshot.Joined group : joined) {
      Latency latency = groups.computeIfAbsent(group.address(), address -> export(group)).latency;
      group.streams().forEach(stream -> streams.put(stream.id(), latency));
      Optional<StreamView> live =
          group.streams().stream().min(Comparator.comparingLong(StreamView::silentNs));
      String channel = live.map(stream -> stream.id().channel()).orElse(group.channel());
      latency.follow(
          live.filter(stream -> stream.serverWallMs() != 0)
              .map(stream -> stream.serverWallMs() - nowMs)
              .orElse(null),
          subscriptions
              .direct(group.address(), channel)
              .or(() -> subscriptions.announced(channel))
              .map(Subscription::deadline)
              .orElse(null));
    }
    early.removeIf(file -> !streams.containsKey(file.delivery.stream()));
    early.forEach(file -> time(file.delivery, file.timeMs));
    early.clear();
  }

  synchronized Timeliness of(GroupAddress group) {
    Timed timed = groups.get(group);
    return (timed == null ? new Latency() : timed.latency).view();
  }

  /** The latest first. */
  synchronized List<LateFile> late() {
    return List.copyOf(late);
  }

  private synchronized Optional<LateFile> time(PublishedFile delivery, long timeMs) {
    Latency latency = streams.get(delivery.stream());
    if (latency == null) {
      if (early.size() < MOST_EARLY) {
        early.add(new Early(delivery, timeMs));
      }
      return Optional.empty();
    }
    Optional<LateFile> file =
        latency.add(delivery.stream().channel(), delivery.name(), delivery.queuedUs(), timeMs);
    file.ifPresent(late::addFirst);
    if (late.size() > MOST_LATE) {
      late.removeLast();
    }
    return file;
  }

  private Timed export(ClientSnapshot.Joined group) {
    Latency latency = new Latency();
    Metrics own = metrics.labelled("channel", group.channel(), "group", group.address().toString());
    own.counter(
        "late_files",
        "Files delivered after their subscription's deadline.",
        () -> latency.view().lateFiles());
    own.gauge(
        "latency_median_seconds",
        "From the server's queue to the destination: the median of the latest 500 files.",
        () -> requireNonNullElse(latency.view().medianSeconds(), Double.NaN));
    own.gauge(
        "latency_p99_seconds",
        "The 99th percentile of the latency of the latest 500 files.",
        () -> requireNonNullElse(latency.view().p99Seconds(), Double.NaN));
    own.gauge(
        "clock_offset_seconds",
        "By how much the server's clock is ahead, less the path's delay.",
        () -> requireNonNullElse(latency.view().clockOffsetSeconds(), Double.NaN));
    return new Timed(latency, own);
  }
}
