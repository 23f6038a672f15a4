package org.evencast.probe.workload;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.units.Rate;

/** Fills inboxes as a producer would: at a steady rate, each file appearing whole. */
public final class Generator {
  private final List<Path> inboxes;
  private final Rate rate;

  /** The inboxes take turns. The rate counts the files' bytes only, in all inboxes together. */
  public Generator(List<Path> inboxes, Rate rate) {
    if (inboxes.isEmpty() || rate.bitsPerSecond() <= 0) {
      throw new IllegalArgumentException("a generator needs an inbox and a rate above zero");
    }
    this.inboxes = List.copyOf(inboxes);
    this.rate = rate;
  }

  /**
   * Places each file once those before it have had their time, until the files or the duration run
   * out. Tells the listener of each file and its inbox.
   */
  public void run(
      Iterator<WorkloadFile> files, Duration duration, BiConsumer<WorkloadFile, Path> listener)
      throws IOException, InterruptedException {
    long startNs = System.nanoTime();
    double dueSeconds = 0;
    for (int turn = 0;
        files.hasNext() && dueSeconds < duration.getSeconds() + duration.getNano() / 1e9;
        turn = (turn + 1) % inboxes.size()) {
      TimeUnit.NANOSECONDS.sleep(startNs + (long) (dueSeconds * 1e9) - System.nanoTime());
      WorkloadFile file = files.next();
      place(file, inboxes.get(turn));
      listener.accept(file, inboxes.get(turn));
      dueSeconds += file.size() / rate.bytesPerSecond();
    }
  }

  /** Writes one file under a hidden name, renames it into place, and returns its path. */
  public static Path place(WorkloadFile file, Path inbox) throws IOException {
    Path target = Utf8Paths.resolve(inbox, file.name());
    Files.createDirectories(target.getParent());
    Path hidden =
        inbox.resolve(".generating-" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
    try {
      GeneratedContent.write(file, hidden);
      return Files.move(hidden, target, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(hidden);
    }
  }
}
