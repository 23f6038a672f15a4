package org.evencast.cli.demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import org.evencast.cli.process.Progress;
import org.evencast.client.core.ClientCounter;
import org.evencast.client.core.StreamView;
import org.evencast.client.daemon.Client;
import org.evencast.client.daemon.ClientOptions;
import org.evencast.client.daemon.ClientSnapshot;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.host.SystemHost;
import org.evencast.common.units.Shares;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.wire.Sha256;

/** One of the demo's stations: a real client that drops a share of its packets at random. */
final class DemoStation implements AutoCloseable {
  static final String HEADING =
      """
      station   loss   packets   mended by   mended by   NACKs   files with the
                       dropped         FEC       NACKs    sent    right SHA-256""";

  final String name;
  final Client client;

  private final double loss;
  private final Path incoming;
  private final AtomicLong dropped = new AtomicLong();

  DemoStation(Path home, String name, double loss, String sharedSettings) throws IOException {
    this.name = name;
    this.loss = loss;
    incoming = home.resolve("incoming");
    String settings =
        sharedSettings
            + """
            name = "%s"
            durable = false
            [[subscribe]]
            channel = "*"
            directory = "incoming/{channel}"
            [limits]
            staging = "1 TB"
            """
                .formatted(name);
    SplittableRandom random = new SplittableRandom();
    client =
        Client.start(
            SystemHost.INSTANCE,
            ClientSettings.read(ConfigFile.parse(settings, home.resolve("client.toml"))),
            new ClientOptions()
                .induceLoss(() -> random.nextDouble() < loss && dropped.incrementAndGet() > 0));
  }

  String describe() {
    return name + " loses " + Shares.format(loss);
  }

  /** The bytes that have arrived, of whole files and of others. */
  static long receivedBytes(ClientSnapshot now) {
    return now.deliveredBytes() + now.streams().stream().mapToLong(StreamView::receivedBytes).sum();
  }

  String progress(ClientSnapshot now, DemoFiles demoFiles) {
    return "  %-6s %s  %d of %d files, %,d dropped"
        .formatted(
            name,
            Progress.bar(receivedBytes(now), demoFiles.bytes()),
            now.deliveredFiles(),
            demoFiles.files().size(),
            dropped.get());
  }

  /** Reads every file from the destination, and counts those that hash as they did when sent. */
  int countIntact(Map<WorkloadFile, Sha256> sent) throws IOException {
    int intact = 0;
    for (Map.Entry<WorkloadFile, Sha256> file : sent.entrySet()) {
      Path directory = incoming.resolve(DemoChannel.of(file.getKey()).toString());
      Path path = Utf8Paths.resolve(directory, file.getKey().name());
      intact += Files.exists(path) && DemoFiles.hash(path).equals(file.getValue()) ? 1 : 0;
    }
    return intact;
  }

  /** A row under {@link #HEADING}. */
  String result(int intact, int files) {
    ClientSnapshot end = client.snapshot();
    return "%-7s %6s %,9d %,11d %,11d %,7d %16s"
        .formatted(
            name,
            Shares.format(loss),
            dropped.get(),
            end.total(ClientCounter.SYMBOLS_FROM_PARITY),
            end.total(ClientCounter.SYMBOLS_FROM_REPAIR),
            end.total(ClientCounter.NACKS),
            intact + " of " + files);
  }

  @Override
  public void close() {
    client.close();
  }
}
