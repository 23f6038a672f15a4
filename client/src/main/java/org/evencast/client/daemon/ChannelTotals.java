package org.evencast.client.daemon;

import java.time.InstantSource;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.Ledger;
import org.evencast.common.metrics.Metrics;
import org.evencast.wire.StreamId;

/** Exports the files and the last delivery of each channel in the ledger. Thread-safe. */
final class ChannelTotals {
  private record Totals(Metrics metrics, AtomicLong deliveredMs, Map<FileState, Count> counts) {}

  private record Count(Metrics metrics, AtomicLong files) {}

  private final Ledger ledger;
  private final InstantSource clock;
  private final Metrics metrics;
  private final Map<String, Totals> channels = new HashMap<>();

  /** Reads the ledger, so it belongs in the station's start. */
  ChannelTotals(Ledger ledger, InstantSource clock, Metrics metrics) {
    this.clock = clock;
    this.ledger = ledger;
    this.metrics = metrics;
    ledger
        .lastDeliveries()
        .forEach(
            (stream, timeMs) -> of(nameOf(stream)).deliveredMs.accumulateAndGet(timeMs, Math::max));
    ledger.onSettled(this::settled);
  }

  /** About once a second. A channel is shown before its first file, so that the first counts. */
  synchronized void tick() {
    Set<String> known =
        ledger.streams().stream().map(stream -> nameOf(stream.id())).collect(Collectors.toSet());
    known.forEach(this::of);
    for (String gone : List.copyOf(channels.keySet())) {
      if (!known.contains(gone)) {
        Totals totals = channels.remove(gone);
        totals.metrics.withdraw();
        totals.counts.values().forEach(count -> count.metrics.withdraw());
      }
    }
  }

  private synchronized void settled(StreamId stream, FileState state, long files) {
    Totals totals = of(nameOf(stream));
    Objects.requireNonNull(totals.counts.get(state)).files.addAndGet(files);
    if (state == FileState.DELIVERED && files > 0) {
      totals.deliveredMs.set(clock.millis());
    }
  }

  private Totals of(String channel) {
    return channels.computeIfAbsent(channel, this::export);
  }

  private Totals export(String channel) {
    Totals totals =
        new Totals(
            metrics.labelled("channel", channel), new AtomicLong(), new EnumMap<>(FileState.class));
    totals.metrics.gauge(
        "last_delivery_timestamp_seconds",
        "When a file was last delivered, in seconds since 1970. NaN if the ledger holds none.",
        () ->
            totals.deliveredMs.get() == 0 ? Double.NaN : (double) totals.deliveredMs.get() / 1000);
    for (FileState state : FileState.values()) {
      if (state.isSettled()) {
        Count count =
            new Count(
                metrics.labelled("channel", channel, "state", state.word()), new AtomicLong());
        count.metrics.counter(
            "channel_files", "As files_total, for each channel.", count.files::get);
        totals.counts.put(state, count);
      }
    }
    return totals;
  }

  /** A stock NORM sender names no channel. */
  private static String nameOf(StreamId stream) {
    return stream.channel().isEmpty() ? "norm" : stream.channel();
  }
}
