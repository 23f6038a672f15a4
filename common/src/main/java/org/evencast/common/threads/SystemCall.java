package org.evencast.common.threads;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.evencast.common.files.FileNames;
import org.jspecify.annotations.Nullable;

/**
 * Asks Linux which file a thread of this process is waiting for, so that a health report can name
 * the disk. It reads only {@code /proc}, which a hung disk does not hold up. See
 * proc_pid_syscall(5).
 */
final class SystemCall {
  private static final Path PROC = Path.of("/proc");
  private static final int PATH_MAX = 4096;

  /** Where calls such as openat(2) take a directory, this says that there is none. */
  private static final int AT_FDCWD = -100;

  /** Linux's default ceiling on descriptors; no string lies at so low an address. */
  private static final long MOST_DESCRIPTORS = 1 << 20;

  private final @Nullable Path task;

  private SystemCall(@Nullable Path task) {
    this.task = task;
  }

  static SystemCall ofThisThread() {
    try {
      return new SystemCall(PROC.resolve(Files.readSymbolicLink(PROC.resolve("thread-self"))));
    } catch (IOException | UnsupportedOperationException e) {
      return new SystemCall(null);
    }
  }

  /**
   * The file of the call that the thread is in, if that can be told. Every call on a file begins
   * with a descriptor, a path, or {@code AT_FDCWD} and a path.
   */
  Optional<String> file() {
    if (task == null) {
      return Optional.empty();
    }
    try {
      // The call's number, its six arguments and two registers; fewer if it is in no call.
      String[] words = Files.readString(task.resolve("syscall")).split(" ", -1);
      if (words.length < 7) {
        return Optional.empty();
      }
      long first = argument(words[1]);
      String file =
          first >= 0 && first < MOST_DESCRIPTORS
              ? Files.readSymbolicLink(task.resolve("fd/" + first)).toString()
              : text(task, (int) first == AT_FDCWD ? argument(words[2]) : first);
      return Optional.of(file).filter(path -> path.startsWith("/")).map(FileNames::printable);
    } catch (IOException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static long argument(String hex) {
    return Long.parseUnsignedLong(hex.replace("0x", ""), 16);
  }

  private static String text(Path task, long address) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(PATH_MAX);
    try (FileChannel memory = FileChannel.open(task.resolve("mem"))) {
      memory.read(bytes, address);
    }
    String text = new String(bytes.array(), StandardCharsets.UTF_8);
    return text.substring(0, Math.max(0, text.indexOf('\0')));
  }
}
