package org.evencast.bench.kills;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.evencast.bench.lab.Trees;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.WorkloadFile;

/**
 * Checks each file as it appears and deletes it, with a flush. So one that is there a second time
 * was published again, even after a power cut.
 */
final class Consumer {
  final Set<String> taken = new HashSet<>();
  final List<String> twice = new ArrayList<>();
  final List<String> wrong = new ArrayList<>();

  private final Path incoming;
  private final Map<String, WorkloadFile> sent;

  Consumer(Path incoming, Map<String, WorkloadFile> sent) {
    this.incoming = incoming;
    this.sent = sent;
  }

  void takeAll() {
    Set<Path> changed = new HashSet<>();
    for (Path relative : Trees.list(incoming)) {
      String name = relative.toString();
      Path path = incoming.resolve(relative);
      WorkloadFile file = sent.get(name);
      if (file == null || !attempt(() -> GeneratedContent.matches(file, path))) {
        wrong.add(name);
      }
      if (!taken.add(name)) {
        twice.add(name);
      }
      attempt(() -> Files.deleteIfExists(path));
      changed.add(path.getParent());
    }
    changed.forEach(Trees::flush);
  }
}
