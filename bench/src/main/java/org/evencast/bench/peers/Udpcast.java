package org.evencast.bench.peers;

import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;

/**
 * udpcast, which moves one stream a run. Several files go through tar, unless the options end in
 * {@code --file}: then each has a run of its own. To a single receiver it sends by unicast.
 */
record Udpcast(Stage stage, boolean lossy) implements Contender {
  private static final String BOTH = " --interface eth0 --nokbd --no-progress ";
  private static final String EACH_FILE = "--file";
  // Without this it waits two seconds after the last receiver has registered.
  private static final String PROMPT_START = "--rexmit-hello-interval 10 ";

  /**
   * A slice is the packets between two acknowledgements, so no rate is needed. {@code --fec
   * 8x12/128} adds 12 parity packets to each of a slice's 8 stripes of 128.
   */
  static List<Candidate> candidates(Row row) {
    return switch (row.measure) {
      case THROUGHPUT ->
          with(
              "--full-duplex --slice-size 1024 --file",
              "--full-duplex --slice-size 256 --file",
              "--full-duplex --file",
              "--full-duplex --slice-size 1024 --nopointopoint --file",
              "--full-duplex --slice-size 1024");
      case CPU ->
          with(
              "--full-duplex --slice-size 1024 --file",
              "--full-duplex --file",
              "--half-duplex --file",
              "--async --autostart 2 --file");
      case FILES ->
          with(
              "--full-duplex --slice-size 1024",
              "--full-duplex --slice-size 256",
              "--full-duplex --fec 8x4/128");
      case TIME ->
          with(
              "--full-duplex --fec 8x12/128",
              "--full-duplex --fec 8x10/128",
              "--full-duplex --fec 8x14/128",
              "--full-duplex --fec 8x16/128",
              "--full-duplex --slice-size 1024");
      case BUCKET -> List.of(new Candidate(Rate.ZERO, "--full-duplex", "--rcvbuf 4194304"));
    };
  }

  @Override
  public List<Job> listen(List<WorkloadFile> files, Candidate settings) {
    String command = "udp-receiver" + BOTH + "--nosync --exit-wait 0 " + settings.receiver();
    List<Job> jobs =
        stage.receivers().stream()
            .map(
                host -> {
                  String script =
                      usesTar(files, settings)
                          ? command + " | tar -b 128 -xm --no-same-owner"
                          : forEach(host, files, command);
                  return Stage.startAndStay(host, "cd '" + destination(host) + "'; " + script);
                })
            .toList();
    jobs.forEach(job -> job.awaitLine("UDP receiver for"));
    return jobs;
  }

  @Override
  public List<Job> send(List<WorkloadFile> files, Candidate settings) {
    Host host = stage.sender();
    String command =
        "udp-sender" + BOTH + PROMPT_START + "--min-receivers " + stage.receivers().size();
    if (lossy) {
      command += " --min-wait 1"; // A receiver whose registration was lost gets to repeat it.
    }
    if (!settings.isUnlimited()) {
      // Its rate counts all of a frame but the Ethernet header.
      command += " --max-bitrate " + settings.counting(1500, 1514).bitsPerSecond();
    }
    command += " " + settings.sender().replace(EACH_FILE, "");
    String script =
        usesTar(files, settings)
            ? "tar -b 128 -cT '" + Stage.listFile(host, files) + "' | " + command
            : forEach(host, files, command);
    return List.of(Stage.startAndStay(host, script));
  }

  @Override
  public Path destination(Host receiver) {
    return receiver.directory("udpcast");
  }

  private static List<Candidate> with(String... senders) {
    return Stream.of(senders)
        .map(sender -> new Candidate(Rate.ZERO, sender, "--rcvbuf 33554432"))
        .toList();
  }

  private static boolean usesTar(List<WorkloadFile> files, Candidate settings) {
    return files.size() > 1 && !settings.sender().endsWith(EACH_FILE);
  }

  private static String forEach(Host host, List<WorkloadFile> files, String command) {
    return "for name in $(cat '%s'); do %s --file $name; done"
        .formatted(Stage.listFile(host, files), command);
  }
}
