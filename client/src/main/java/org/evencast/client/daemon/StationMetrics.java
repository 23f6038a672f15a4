package org.evencast.client.daemon;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.OptionalLong;
import java.util.function.LongSupplier;
import org.evencast.client.catchup.CatchUp;
import org.evencast.client.core.ReceiverCore;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.LedgerSearch;
import org.evencast.client.settings.ClientSettings;
import org.evencast.client.settings.Limits;
import org.evencast.common.metrics.Health;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.net.PacketLoop;
import org.evencast.common.status.DiskReads;

/** The metrics that belong to no one channel. */
final class StationMetrics {

  private StationMetrics() {}

  static void exportTotals(
      Metrics metrics,
      Ledger ledger,
      FileListeners listeners,
      CatchUp catchUp,
      ReturnPath returnPath,
      Health health) {
    for (FileState state :
        Arrays.stream(FileState.values()).filter(FileState::isSettled).toList()) {
      metrics
          .labelled("state", state.word())
          .counter(
              "files",
              "Files that have reached a final state. Each unknown row counts as one.",
              () -> ledger.settledFiles(state));
    }
    metrics.counter("delivered_bytes", "Bytes of delivered files.", listeners.deliveredBytes::get);
    metrics.counter("catch_up_bytes", "Bytes fetched by catch-up.", catchUp::fetchedBytes);
    metrics.counter("nack_errors", "NACKs that could not be sent.", returnPath::sendErrors);
    metrics.gauge(
        "healthy",
        "1 while /health names no problem, else 0.",
        () -> health.reasons().isEmpty() ? 1 : 0);
  }

  static void exportLimits(
      Metrics metrics,
      ClientSettings settings,
      PacketLoop loop,
      ReceiverCore receiver,
      DiskReads disk) {
    Limits limits = settings.limits();
    exportLimit(metrics, loop, "incomplete_files", receiver::incomplete, limits.incompleteFiles());
    exportLimit(metrics, loop, "staging_bytes", receiver::stagingBytes, limits.staging().bytes());
    metrics.gauge(
        "database_bytes",
        "What the ledger and its log take on the disk.",
        () ->
            databaseBytes(settings.state(), disk).stream()
                .asDoubleStream()
                .findAny()
                .orElse(Double.NaN));
    metrics.gauge(
        "database_bytes_limit", "The limit as it is set.", () -> limits.database().bytes());
    exportLimit(metrics, loop, "memory_bytes", receiver::memoryBytes, limits.memory().bytes());
  }

  /** Empty while the state disk hangs. */
  static OptionalLong databaseBytes(Path state, DiskReads disk) {
    try {
      return OptionalLong.of(disk.read(() -> LedgerSearch.diskBytes(state)));
    } catch (IOException e) {
      return OptionalLong.empty();
    }
  }

  private static void exportLimit(
      Metrics metrics, PacketLoop loop, String name, LongSupplier used, long limit) {
    metrics.gauge(name, "How much of this limit is in use.", () -> loop.call(used::getAsLong));
    metrics.gauge(name + "_limit", "The limit as it is set.", () -> limit);
  }
}
