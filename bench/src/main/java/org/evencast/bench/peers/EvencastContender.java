package org.evencast.bench.peers;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.WorkloadFile;

/** The server and its clients, with default settings but for the rate. */
final class EvencastContender implements Contender {
  private static final String CHANNEL = "data";

  private final Stage stage;
  private final Daemon server;
  private final List<Job> jobs = new ArrayList<>();

  EvencastContender(Stage stage, Rate rate) {
    this.stage = stage;
    server = Daemon.server(stage.sender(), "rate = '" + rate + "'").channel(CHANNEL).launch();
    List<Daemon> clients = stage.receivers().stream().map(h -> Daemon.client(h).launch()).toList();
    jobs.add(server.awaitReady().job());
    clients.forEach(client -> jobs.add(client.awaitReady().job()));
  }

  @Override
  public List<Job> listen(List<WorkloadFile> files) {
    return jobs;
  }

  @Override
  public List<Job> send(List<WorkloadFile> files) {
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
  public boolean isService() {
    return true;
  }
}
