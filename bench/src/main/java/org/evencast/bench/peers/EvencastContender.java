package org.evencast.bench.peers;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.probe.workload.WorkloadFile;

/**
 * The server and its clients, with default settings but for a candidate's rate and line of TOML.
 */
final class EvencastContender implements Contender {
  private static final String CHANNEL = "data";

  private final Stage stage;
  private final Daemon server;
  private final List<Job> daemons = new ArrayList<>();
  private Candidate applied;

  /** Starts the daemons, each after {@code release} has chosen the version that it runs. */
  EvencastContender(Stage stage, Candidate settings, UnaryOperator<Daemon> release) {
    this.stage = stage;
    applied = settings;
    server = release.apply(configured(settings)).launch();
    List<Daemon> clients =
        stage.receivers().stream().map(Daemon::client).map(release).map(Daemon::launch).toList();
    daemons.add(server.awaitReady().job());
    clients.forEach(client -> daemons.add(client.awaitReady().job()));
  }

  /** Only the rate is searched: one above what a station can take costs repairs, and so speed. */
  static List<Candidate> candidates(Row row, String setting) {
    LongStream megabits =
        row.measure == Measure.FILES
            ? LongStream.of(4_000, 1_000, 500)
            : LongStream.of(4_000, 5_000, 6_000, 8_000, 3_400, 2_800, 2_300, 1_800);
    return megabits.mapToObj(rate -> new Candidate(Candidate.megabits(rate), setting, "")).toList();
  }

  /** Other settings are applied by a reload, since a new JVM would have to warm up again. */
  @Override
  public List<Job> listen(List<WorkloadFile> files, Candidate settings) {
    if (!settings.equals(applied)) {
      Job job = server.job();
      int seen = job.log().length();
      configured(settings).writeConfig();
      job.signal("HUP");
      stage.sender().lab().await("a reload", () -> job.log().indexOf("is applied", seen) >= 0);
      applied = settings;
    }
    return daemons;
  }

  @Override
  public List<Job> send(List<WorkloadFile> files, Candidate settings) {
    Path inbox = server.inbox(CHANNEL);
    Path source = stage.sender().directory();
    for (WorkloadFile file : files) {
      attempt(
          () -> Files.move(source.resolve(file.name()), inbox.resolve(file.name()), ATOMIC_MOVE));
    }
    return List.of();
  }

  @Override
  public Path destination(Host receiver) {
    return receiver.directory("incoming/" + CHANNEL);
  }

  @Override
  public List<Job> daemons() {
    return daemons;
  }

  private Daemon configured(Candidate settings) {
    return Daemon.server(stage.sender(), "rate = '" + settings.wireRate() + "'", settings.sender())
        .channel(CHANNEL);
  }
}
