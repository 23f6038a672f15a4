package org.evencast.bench.peers;

import static org.evencast.bench.peers.Candidate.megabits;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;

/**
 * UFTP as for a fast local network: no encryption, little logging, and a closed group so that it
 * starts once all have registered.
 */
record Uftp(Stage stage) implements Contender {
  private static final Pattern BLOCK = Pattern.compile("-b (\\d+)");
  // Its rate counts a block and the inner of its two headers, in units of 1,024 bits.
  private static final int COUNTED_HEADER = 8;
  private static final int ALL_HEADERS = 66;

  // Full frames, and the first, least and greatest round trip, by which it times its waits.
  private static final String QUICK = "-b 1448 -r 0.001:0.001:0.01";
  private static final String PATIENT = "-b 1448 -r 0.01:0.001:1";

  /** A receiver's -B is its socket buffer, and -c what it gathers for one write. */
  static List<Candidate> candidates(Row row) {
    return switch (row.measure) {
      case THROUGHPUT ->
          List.of(
              new Candidate(Rate.ZERO, QUICK, "-B 33554432 -c 1048576"),
              new Candidate(Rate.ZERO, QUICK, "-B 33554432 -c 262144"),
              new Candidate(Rate.ZERO, PATIENT, "-B 4194304 -c 4194304"),
              new Candidate(megabits(3_000), QUICK, "-B 33554432 -c 1048576"),
              new Candidate(megabits(2_000), QUICK, "-B 33554432 -c 1048576"),
              new Candidate(megabits(1_400), QUICK, "-B 33554432 -c 1048576"));
      // The receiver makes a cache for each file.
      case FILES ->
          List.of(
              new Candidate(Rate.ZERO, QUICK, "-B 4194304 -c 10240"),
              new Candidate(Rate.ZERO, "-b 1448 -r 0.001:0.001:0.001", "-B 4194304 -c 10240"),
              new Candidate(Rate.ZERO, PATIENT, "-B 4194304 -c 10240"));
      case CPU, TIME ->
          List.of(
              new Candidate(Rate.ZERO, QUICK, "-B 33554432 -c 262144"),
              new Candidate(Rate.ZERO, QUICK, "-B 4194304 -c 4194304"),
              new Candidate(Rate.ZERO, PATIENT, "-B 4194304 -c 1048576"));
      case BUCKET ->
          List.of(new Candidate(Rate.ZERO, "-b 1400 -r 0.01:0.001:1", "-B 4194304 -c 4194304"));
    };
  }

  @Override
  public List<Job> listen(List<WorkloadFile> files, Candidate settings) {
    List<Job> jobs = stage.receivers().stream().map(host -> receive(host, settings)).toList();
    for (Host host : stage.receivers()) {
      host.lab().await("uftpd", () -> host.run("ip maddress").contains("230.4.4.1"));
    }
    return jobs;
  }

  @Override
  public List<Job> send(List<WorkloadFile> files, Candidate settings) {
    int block =
        Integer.parseInt(
            BLOCK.matcher(settings.sender()).results().findFirst().orElseThrow().group(1));
    Rate rate = settings.counting(block + COUNTED_HEADER, block + ALL_HEADERS);
    return List.of(
        Stage.startAndStay(
            stage.sender(),
            "uftp -I eth0 -Y none -x 1 -B 4194304 -s 50 %s -R %d -H %s -i '%s'"
                .formatted(
                    settings.sender(),
                    settings.isUnlimited() ? -1 : rate.bitsPerSecond() / 1024,
                    stage.receivers().stream().map(this::id).collect(Collectors.joining(",")),
                    Stage.listFile(stage.sender(), files))));
  }

  @Override
  public Path destination(Host receiver) {
    return receiver.directory("uftp");
  }

  /** Without -t a file with gaps would have its name and its full size, and pass for complete. */
  private Job receive(Host host, Candidate settings) {
    return Stage.startAndStay(
        host,
        "uftpd -d -t -I eth0 -x 1 -K ec:prime256v1 %s -U %s -D '%s'"
            .formatted(settings.receiver(), id(host), destination(host)));
  }

  private String id(Host receiver) {
    return "0x%08x".formatted(1 + stage.receivers().indexOf(receiver));
  }
}
