package org.evencast.bench.kills;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.evencast.bench.lab.Trees;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.WorkloadFile;

/** Takes each file away as it appears, so that one which is published again shows up twice. */
final class Consumer {
  final Set<String> taken = new HashSet<>();
  int twice;
  int wrong;

  private final Path incoming;
  private final Path hand;
  private final Map<String, WorkloadFile> sent;

  Consumer(Path incoming, Path scratch, Map<String, WorkloadFile> sent) {
    this.incoming = incoming;
    this.sent = sent;
    hand = scratch.resolve("taken");
  }

  void takeAll() {
    try {
      for (Path name : Trees.list(incoming)) {
        Files.move(incoming.resolve(name), hand, StandardCopyOption.ATOMIC_MOVE);
        WorkloadFile file = sent.get(name.toString());
        wrong += file != null && GeneratedContent.matches(file, hand) ? 0 : 1;
        twice += taken.add(name.toString()) ? 0 : 1;
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
