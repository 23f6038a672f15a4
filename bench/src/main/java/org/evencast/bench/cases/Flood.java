package org.evencast.bench.cases;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.probe.workload.Generator;
import org.evencast.probe.workload.WorkloadFile;

/** Hands a server many files at once, with the writing of them left out of the time. */
public final class Flood {
  private Flood() {}

  public static List<WorkloadFile> files(String prefix, int count, long bytes) {
    return IntStream.range(0, count).mapToObj(i -> new WorkloadFile(prefix + i, bytes)).toList();
  }

  public static double deliver(Daemon server, Daemon client, List<WorkloadFile> files) {
    return deliver(server, client, Map.of(Case.CHANNEL, files));
  }

  /** Returns the seconds to the last arrival. Then it checks every byte and removes the files. */
  public static double deliver(
      Daemon server, Daemon client, Map<String, List<WorkloadFile>> byChannel) {
    Lab lab = server.host().lab();
    long startNs = offer(server, byChannel);
    byChannel.forEach(
        (name, files) -> lab.awaitArrival(files, client.incoming(name), Lab.PATIENCE));
    double seconds = (System.nanoTime() - startNs) / 1e9;
    byChannel.forEach(
        (name, files) -> {
          lab.awaitFiles(files, client.incoming(name));
          Trees.empty(client.incoming(name));
        });
    return seconds;
  }

  /** Writes the files beside the inboxes, then moves them in. Returns when the moves began. */
  public static long offer(Daemon server, Map<String, List<WorkloadFile>> byChannel) {
    Map<Path, Path> moves = new LinkedHashMap<>();
    byChannel.forEach(
        (channel, files) -> {
          Path drafts = server.host().directory("drafts/" + channel);
          Path inbox = server.inbox(channel);
          for (WorkloadFile file : files) {
            Path target = inbox.resolve(file.name());
            attempt(() -> Files.createDirectories(target.getParent()));
            moves.put(attempt(() -> Generator.place(file, drafts)), target);
          }
        });
    server
        .host()
        .lab()
        .warmMemory(moves.keySet().stream().mapToLong(p -> p.toFile().length()).sum());
    long startNs = System.nanoTime();
    moves.forEach(
        (draft, target) ->
            attempt(() -> Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE)));
    return startNs;
  }
}
