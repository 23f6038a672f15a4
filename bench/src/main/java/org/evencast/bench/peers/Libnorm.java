package org.evencast.bench.peers;

import static org.evencast.bench.peers.Candidate.megabits;

import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;

/** libnorm at a fixed rate. {@code norm-peer.cpp} explains the settings, and has their defaults. */
record Libnorm(Stage stage) implements Contender {
  private static final NormPeer PEER = new NormPeer("239.255.99.1", 6003);
  private static final Pattern SEGMENT = Pattern.compile("segment=(\\d+)");
  private static final int NORM_HEADER = 32;
  private static final int FRAME_HEADERS = 42;

  /** Full frames, no parity to compute, and room for a receiver's pauses. */
  private static final String LITTLE_LOSS = "segment=1440 parity=0 socket-kb=32768 ";

  static List<Candidate> candidates(Row row) {
    return switch (row.measure) {
      case THROUGHPUT ->
          List.of(
              both(2_000, LITTLE_LOSS + "block=255 memory=1"),
              both(1_400, LITTLE_LOSS + "block=255 memory=1"),
              both(3_000, LITTLE_LOSS + "block=255 memory=1"),
              both(10_000, LITTLE_LOSS + "block=255 memory=1"),
              both(2_000, LITTLE_LOSS + "block=255"),
              both(10_000, LITTLE_LOSS + "block=255"));
      case CPU ->
          List.of(
              both(0, LITTLE_LOSS + "block=255 memory=1 nap-us=10000"),
              both(0, LITTLE_LOSS + "block=255 nap-us=10000"));
      // Flat out it is erratic, so most of these are paced.
      case FILES ->
          List.of(
              both(1_000, LITTLE_LOSS + "block=4 memory=1 tx-cache=4096 rx-cache=8192"),
              both(600, LITTLE_LOSS + "block=4 memory=1 tx-cache=4096 rx-cache=8192"),
              both(2_000, LITTLE_LOSS + "block=4 memory=1 tx-cache=32000 rx-cache=32000"),
              both(1_000, LITTLE_LOSS + "block=4 memory=1 tx-cache=32000 rx-cache=32000"),
              both(600, LITTLE_LOSS + "block=4 memory=1 tx-cache=32000 rx-cache=32000"),
              both(600, LITTLE_LOSS + "block=4"),
              both(300, "segment=1400 block=64 parity=16 tx-cache=4096 rx-cache=8192"));
      // One parity symbol mends a different loss at each receiver, the better the longer the block.
      case TIME ->
          List.of(
              both(0, "segment=1440 block=223 parity=32 unasked=12 backoff=0"),
              both(0, "segment=1440 block=223 parity=32"),
              both(0, "segment=1440 block=128 parity=24 backoff=0"),
              both(0, "segment=1440 block=128 parity=24"),
              both(0, "segment=1440 block=64 parity=16"));
      case BUCKET -> List.of(both(0, "segment=1400 block=64 parity=16"));
    };
  }

  @Override
  public List<Job> listen(List<WorkloadFile> files, Candidate settings) {
    return stage.receivers().stream()
        .map(host -> PEER.receive(host, destination(host), true, settings.receiver()))
        .toList();
  }

  @Override
  public List<Job> send(List<WorkloadFile> files, Candidate settings) {
    // Its rate counts the UDP payload.
    int payload = segment(settings) + NORM_HEADER;
    Rate rate = settings.counting(payload, payload + FRAME_HEADERS);
    return List.of(PEER.send(stage.sender(), files, rate, settings.sender()));
  }

  @Override
  public Path destination(Host receiver) {
    return receiver.directory("libnorm");
  }

  private static Candidate both(long megabits, String settings) {
    return new Candidate(megabits(megabits), settings, settings);
  }

  private static int segment(Candidate settings) {
    return Integer.parseInt(
        SEGMENT.matcher(settings.sender()).results().findFirst().orElseThrow().group(1));
  }
}
