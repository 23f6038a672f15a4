package org.evencast.server.daemon;

import java.util.function.Supplier;
import org.evencast.common.metrics.Metrics;
import org.evencast.server.queue.QueueState;

/** Names a channel's numbers for Prometheus. */
final class ChannelMetrics {
  private ChannelMetrics() {}

  static Metrics export(
      Metrics all, Channel channel, ChannelFeed feed, StationWatch stations, SendWatch sends) {
    Metrics metrics = all.labelled("channel", channel.config().name());
    Supplier<QueueState> queue = channel::queueState;

    metrics.bind(channel.packets);
    if (!channel.store.shared()) {
      metrics.bind(channel.files); // A node exports these all the time, with its intake.
    }
    metrics.counter(
        "send_errors", "Packets counted as sent that never left the host.", channel::sendErrors);
    metrics.gauge(
        "last_sent_timestamp_seconds",
        "When the channel last sent a file; 0 if it never has.",
        () -> sends.lastSentMs() / 1e3);
    metrics.gauge(
        "queue_files",
        "Files that have not had their last pass.",
        () -> queue.get().queued().files());
    metrics.gauge(
        "queue_bytes", "What the queued files count against queue-size.", channel::queuedBytes);
    metrics.gauge(
        "queue_limit_bytes",
        "The channel's queue-size.",
        () -> channel.config().policy().queueSize().bytes());
    metrics.gauge(
        "queue_age_seconds",
        "How long the oldest file has waited for its first pass.",
        () -> channel.queueAge().toMillis() / 1e3);
    metrics.gauge(
        "paused",
        "1 while an operator has paused the channel.",
        () -> queue.get().paused() ? 1 : 0);
    metrics.gauge(
        "queue_full",
        "1 while files wait in the inbox for room in the queue.",
        () -> feed.isFull() ? 1 : 0);
    metrics.gauge(
        "retained_files",
        "Files that are sent and kept for repair.",
        () -> queue.get().sent().files());
    metrics.gauge(
        "retained_bytes",
        "What the retained files count against retain-size.",
        () -> queue.get().sent().footprint());
    metrics.gauge("stations", "Stations heard from lately.", () -> stations.census().stations());
    metrics.gauge(
        "stations_limited",
        "Stations that are held to their repair budget.",
        () -> stations.census().limited());
    metrics.gauge(
        "stations_silent",
        "Stations that have stopped reporting, for up to ten minutes.",
        () -> stations.census().silent());
    metrics.gauge(
        "stations_not_entitled",
        "Stations whose key was removed, for up to ten minutes.",
        () -> stations.census().notEntitled());
    metrics.gauge(
        "loss_alert",
        "1 while most stations have lost more than loss-alert for loss-alert-after.",
        () -> stations.alert().isPresent() ? 1 : 0);
    metrics.gauge(
        "median_station_loss",
        "The share of packets that the median station loses.",
        () -> stations.census().medianLoss());
    return metrics;
  }
}
