package org.evencast.probe.capture;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.evencast.common.net.Addresses;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.probe.flow.ArrivalTiming;
import org.evencast.probe.report.ProbeReport;
import org.jspecify.annotations.Nullable;

/** Reports how even the traffic in a capture file is. */
public final class CaptureAnalysis {
  private static final int MAX_DESTINATIONS = 100_000;
  private static final int LISTED = 5;

  private final Path file;
  private final @Nullable Rate limit;

  /** {@code limit} is the rate of the limiter to size a bucket for, if one is known. */
  public CaptureAnalysis(Path file, @Nullable Rate limit) {
    this.file = file;
    this.limit = limit;
  }

  /** All UDP together, as a limiter on that link would see it. */
  public ProbeReport ofAll() throws IOException {
    return of("UDP", datagram -> true);
  }

  public ProbeReport of(InetSocketAddress destination) throws IOException {
    return of(
        "UDP to " + Addresses.format(destination),
        datagram -> datagram.destination().equals(destination));
  }

  /** The destination that got the most bytes. Reads the file twice. */
  public ProbeReport ofBusiest() throws IOException {
    if (Files.exists(file) && !Files.isRegularFile(file) && !Files.isDirectory(file)) {
      throw new IOException(file + " can be read only once: choose a flow with --to, or --all");
    }
    Map<InetSocketAddress, Long> bytes = new HashMap<>();
    CaptureReader.read(
        file,
        datagram -> {
          if (bytes.size() == MAX_DESTINATIONS) {
            throw new IllegalStateException(
                file
                    + " has "
                    + MAX_DESTINATIONS
                    + " destinations or more: choose a flow with --to, or --all");
          }
          bytes.merge(datagram.destination(), (long) datagram.frameBytes(), Long::sum);
        });
    List<Map.Entry<InetSocketAddress, Long>> busiest =
        bytes.entrySet().stream()
            .sorted(Map.Entry.<InetSocketAddress, Long>comparingByValue().reversed())
            .toList();
    if (busiest.isEmpty()) {
      throw new IOException(file + " holds no UDP");
    }
    ProbeReport report = of(busiest.get(0).getKey());
    if (busiest.size() > 1) {
      String next =
          busiest.stream()
              .skip(1)
              .limit(LISTED)
              .map(
                  other ->
                      Addresses.format(other.getKey())
                          + " ("
                          + new ByteSize(other.getValue())
                          + ")")
              .collect(Collectors.joining(", "));
      report.note(
          "This is the busiest of "
              + busiest.size()
              + " destinations (see --to and --all). Next: "
              + next
              + ".");
    }
    return report;
  }

  private ProbeReport of(String what, Predicate<Datagram> wanted) throws IOException {
    ArrivalTiming timing = new ArrivalTiming();
    CaptureReader.Summary summary =
        CaptureReader.read(
            file,
            datagram -> {
              if (wanted.test(datagram)) {
                timing.add(datagram.timeNs(), datagram.frameBytes());
              }
            });
    if (timing.packets() == 0) {
      throw new IOException(file + " holds no " + what);
    }
    ProbeReport report = new ProbeReport(what + " in " + file);
    timing.reportVolume(report);
    timing.reportEvenness(report, limit);
    report.add("timestamps", "capture", "Timestamps", "the capture's own");
    report.time("timestamp_unit", "  in units of", summary.resolutionNs());
    report.note(
        "A capture does not say who stamped it. Unless the card did, packets that shared an interrupt look closer together than they were.");
    if (summary.cutShort()) {
      report.note("The file ends inside a record; all before that was read.");
    }
    return report;
  }
}
