package org.evencast.bench.kills;

import static org.evencast.bench.lab.LabException.attempt;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.evencast.bench.lab.Trees;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;

/** Fills an inbox with the standard workload. A file counts once it and its name are flushed. */
final class Producer {
  private static final Rate OFFERED = Rate.parse("40 Mb/s");

  private final Path inbox;
  private final StandardWorkload workload;
  private final Map<String, WorkloadFile> handedOver = new LinkedHashMap<>();
  private long dueNs = System.nanoTime();

  Producer(Path inbox, long seed) {
    this.inbox = inbox;
    workload = new StandardWorkload(seed);
  }

  /** The files so far, by name. The view follows later ones. */
  Map<String, WorkloadFile> handedOver() {
    return Collections.unmodifiableMap(handedOver);
  }

  /** Hands over the files whose time has come. */
  void keepUp() {
    long nowNs = System.nanoTime();
    while (nowNs - dueNs > 0) {
      handOverNext();
    }
  }

  /** Hands over one file now. If that is early, those after it wait the longer. */
  void handOverNext() {
    WorkloadFile file = workload.next();
    handedOver.put(file.name(), attempt(() -> place(file)));
    dueNs += (long) (1e9 * (double) file.size() / OFFERED.bytesPerSecond());
  }

  private WorkloadFile place(WorkloadFile file) throws IOException {
    Path hidden = inbox.resolve(".producing");
    GeneratedContent.write(file, hidden);
    Trees.flush(hidden);
    Path target = inbox.resolve(file.name());
    Files.createDirectories(target.getParent());
    Files.move(hidden, target, StandardCopyOption.ATOMIC_MOVE);
    for (Path above = target.getParent();
        above != null && above.startsWith(inbox);
        above = above.getParent()) {
      Trees.flush(above);
    }
    return file;
  }
}
