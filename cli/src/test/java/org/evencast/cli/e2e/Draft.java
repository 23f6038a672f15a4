package org.evencast.cli.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;
import org.evencast.common.files.Disk;
import org.evencast.common.files.Lease;
import org.evencast.common.files.Utf8Paths;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.WorkloadFile;

/**
 * A generated file that lies hidden in an inbox, and that the server will take as soon as it is
 * released. So files are queued in the order of their release.
 */
record Draft(Path hidden, Path target) {
  static Draft write(WorkloadFile file, Path inbox) throws IOException {
    Path hidden = inbox.resolve(".draft-" + UUID.randomUUID());
    GeneratedContent.write(file, hidden);
    // A process that another test was starting meanwhile has inherited the descriptor, and counts
    // as a writer until it has closed it. The server would let later files go first.
    if (hasWriter(hidden)) {
      Testbed.until("no writer of " + file.name(), () -> !hasWriter(hidden));
    }
    return new Draft(hidden, Utf8Paths.resolve(inbox, file.name()));
  }

  void release() throws IOException {
    Files.createDirectories(target.getParent());
    Files.move(hidden, target, StandardCopyOption.ATOMIC_MOVE);
  }

  private static boolean hasWriter(Path file) throws IOException {
    return Disk.of(file).lease(file) == Lease.WRITER;
  }
}
