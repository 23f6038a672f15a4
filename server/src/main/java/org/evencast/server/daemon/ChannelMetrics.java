package org.evencast.server.daemon;

import java.util.List;
import java.util.function.Supplier;
import org.evencast.common.metrics.Metrics;
import org.evencast.server.intake.Intake;
import org.evencast.server.queue.QueueState;

/** Names a channel's numbers for Prometheus. */
final class ChannelMetrics {
  private ChannelMetrics() {}

  static List<Metrics.Registration> export(
      Metrics metrics, Channel channel, Intake intake, StationWatch stations) {
    String[] tags = {"channel", channel.config().name()};
    Supplier<QueueState> queue = channel::queueState;
    return List.of(
        metrics.bind(channel.packets, tags),
        metrics.bind(channel.files, tags),
        metrics.counter(
            "send_errors",
            "Packets counted as sent that never left the host.",
            channel::sendErrors,
            tags),
        metrics.gauge(
            "queue_files",
            "Files that have not had their last pass.",
            () -> (double) queue.get().queued().files(),
            tags),
        metrics.gauge(
            "queue_bytes",
            "What the queued files count against queue-size.",
            () -> (double) channel.queuedBytes(),
            tags),
        metrics.gauge(
            "queue_limit_bytes",
            "The channel's queue-size.",
            () -> (double) channel.config().policy().queueSize().bytes(),
            tags),
        metrics.gauge(
            "queue_age_seconds",
            "How long the oldest file has waited for its first pass.",
            () -> channel.queueAge().toMillis() / 1e3,
            tags),
        metrics.gauge(
            "queue_full",
            "1 while files wait in the inbox for room in the queue.",
            () -> intake.isFull() ? 1 : 0,
            tags),
        metrics.gauge(
            "retained_files",
            "Files that are sent and kept for repair.",
            () -> (double) queue.get().sent().files(),
            tags),
        metrics.gauge(
            "retained_bytes",
            "What the retained files count against retain-size.",
            () -> (double) queue.get().sent().footprint(),
            tags),
        metrics.gauge("stations", "Stations heard from lately.", stations::stations, tags),
        metrics.gauge(
            "stations_limited",
            "Stations that are held to their repair budget.",
            stations::limited,
            tags),
        metrics.gauge(
            "stations_silent",
            "Stations that have stopped reporting, for up to ten minutes.",
            stations::silent,
            tags),
        metrics.gauge(
            "stations_not_entitled",
            "Stations whose key was removed, for up to ten minutes.",
            stations::notEntitled,
            tags),
        metrics.gauge(
            "loss_alert",
            "1 while most stations have lost more than loss-alert for loss-alert-after.",
            () -> stations.alert().isPresent() ? 1 : 0,
            tags),
        metrics.gauge(
            "median_station_loss",
            "The share of packets that the median station loses.",
            stations::medianLoss,
            tags));
  }
}
