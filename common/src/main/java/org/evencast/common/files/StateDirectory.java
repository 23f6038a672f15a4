package org.evencast.common.files;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A daemon's state directory, locked against a second daemon until closed or the process ends. */
public final class StateDirectory implements Closeable {
  /** Closing any descriptor of a file drops the process's lock, so never open a held one again. */
  private static final Set<Path> heldHere = ConcurrentHashMap.newKeySet();

  private final Path path;
  private final FileChannel lock;

  private StateDirectory(Path path, FileChannel lock) {
    this.path = path;
    this.lock = lock;
  }

  /**
   * Creates the directory if need be, and locks it.
   *
   * @throws IOException with a message for the operator, if it is in use or cannot be written
   */
  public static StateDirectory open(Path directory) throws IOException {
    String holder;
    try {
      Path real = create(directory).toRealPath();
      holder = Long.toString(ProcessHandle.current().pid());
      if (heldHere.add(real)) {
        FileChannel channel = null;
        boolean locked = false;
        try {
          channel = FileChannel.open(real.resolve("lock"), CREATE, READ, WRITE);
          locked = channel.tryLock() != null;
          if (locked) {
            noteHolder(channel, holder);
            return new StateDirectory(real, channel);
          }
          holder = readHolder(channel);
        } finally {
          if (!locked) {
            release(real, channel);
          }
        }
      }
    } catch (IOException e) {
      throw new IOException(
          "Cannot use the state directory " + DiskErrors.describe(directory, e), e);
    }
    throw new IOException(
        "The state directory %s is in use by another daemon%s; stop it, or set another 'state'"
            .formatted(directory, holder.matches("\\d+") ? " (process " + holder + ")" : ""));
  }

  private static Path create(Path directory) throws IOException {
    Durability.createDirectories(directory);
    return directory;
  }

  private static void noteHolder(FileChannel channel, String pid) {
    try {
      channel.truncate(0).write(ByteBuffer.wrap(pid.getBytes(US_ASCII)));
    } catch (IOException e) {
      // The number only improves a message, so a full disk must not stop the start here.
      LoggerFactory.getLogger(StateDirectory.class).debug("Cannot note the process id", e);
    }
  }

  private static String readHolder(FileChannel channel) throws IOException {
    ByteBuffer text = ByteBuffer.allocate(20);
    channel.read(text, 0);
    return US_ASCII.decode(text.flip()).toString();
  }

  private static void release(Path path, @Nullable FileChannel channel) throws IOException {
    try {
      if (channel != null) {
        channel.close();
      }
    } finally {
      heldHere.remove(path);
    }
  }

  /** The directory's real, absolute path. */
  public Path path() {
    return path;
  }

  /** Returns a directory inside this one, creating it durably if need be. */
  public Path subdirectory(String name) throws IOException {
    return create(path.resolve(name));
  }

  @Override
  public synchronized void close() throws IOException {
    if (lock.isOpen()) {
      release(path, lock);
    }
  }
}
