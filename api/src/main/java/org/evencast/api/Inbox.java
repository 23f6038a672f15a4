package org.evencast.api;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.evencast.common.config.ConfigException;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Durability;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.Utf8Paths;
import org.evencast.server.inbox.CompleteMark;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.InboxRules;
import org.evencast.server.settings.ServerConfig;
import org.jspecify.annotations.Nullable;

/**
 * Queues files on one channel. Its sender may run in this process, in another, or later: a file is
 * on the disk when {@code queue} returns.
 */
public final class Inbox {
  /** How long a running sender gets to take an earlier file of the same name. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private static final long PAUSE_MS = 5;

  private interface Content {
    void writeTo(Path file) throws IOException;
  }

  private final ChannelConfig channel;

  /** The file last waited for in vain. While it stays, a thousand namesakes cost no more waits. */
  private volatile @Nullable Path stuck;

  private Inbox(ChannelConfig channel) {
    this.channel = channel;
  }

  /**
   * The inboxes of all a sender's channels.
   *
   * @throws SettingsException if the settings are wrong
   */
  public static List<Inbox> all(Settings settings) {
    return settings.server().channels().stream().map(Inbox::new).toList();
  }

  /**
   * The inbox of one of a sender's channels.
   *
   * @throws SettingsException if the settings are wrong, or have no such channel
   */
  public static Inbox of(Settings settings, String channel) {
    return of(settings.server(), channel);
  }

  static Inbox of(ServerConfig config, String channel) {
    try {
      return new Inbox(config.channel(channel));
    } catch (ConfigException e) {
      throw new SettingsException(String.valueOf(e.getMessage()), e);
    }
  }

  /** The channel's name. */
  public String channel() {
    return channel.name();
  }

  /**
   * Queues a copy of a file, with its modification time.
   *
   * @param name the relative name under which it arrives; slashes make directories
   * @throws IllegalArgumentException if the channel cannot carry that name or size, or ignores that
   *     name
   * @throws FileAlreadyExistsException if an earlier file of that name has not been taken from the
   *     inbox, because no sender runs or its queue is full
   */
  public void queue(String name, Path file) throws IOException {
    BasicFileAttributes source;
    try {
      source = Files.readAttributes(file, BasicFileAttributes.class);
    } catch (IOException e) {
      throw new IOException(DiskErrors.describe(file, e), e);
    }
    if (!source.isRegularFile()) {
      throw new IOException(FileNames.printable(file.toString()) + ": it is not a regular file");
    }
    put(
        name,
        source.size(),
        copy -> {
          // The content alone: a private file's mode would close it to a sender of another user.
          try (OutputStream out = Files.newOutputStream(copy, WRITE, NOFOLLOW_LINKS)) {
            Files.copy(file, out);
          }
          Files.setLastModifiedTime(copy, source.lastModifiedTime());
        });
  }

  /** Queues a file with this content, as {@link #queue(String, Path)} does. */
  public void queue(String name, byte[] content) throws IOException {
    put(name, content.length, file -> Files.write(file, content, WRITE, NOFOLLOW_LINKS));
  }

  /** Whether a file waits to be taken. */
  static boolean holdsFiles(ChannelConfig channel) throws IOException {
    return holdsFiles(channel.inbox(), "", channel.inboxRules());
  }

  private static boolean holdsFiles(Path directory, String prefix, InboxRules rules)
      throws IOException {
    try (DirectoryStream<Path> entries = Files.newDirectoryStream(directory)) {
      for (Path entry : entries) {
        String name = prefix + entry.getFileName();
        if (FileNames.isLeftAlone(name) || rules.ignores(name)) {
          continue;
        }
        if (Files.isDirectory(entry, NOFOLLOW_LINKS)
            ? holdsFiles(entry, name + "/", rules)
            : Files.isRegularFile(entry, NOFOLLOW_LINKS)) {
          return true;
        }
      }
      return false;
    } catch (NoSuchFileException e) {
      return false;
    }
  }

  private void put(String name, long size, Content content) throws IOException {
    check(name, size);
    boolean placed;
    try {
      placed = place(Utf8Paths.resolve(channel.inbox(), name), content);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException(name + ": interrupted while a file of that name waited");
    } catch (IOException e) {
      throw new IOException(DiskErrors.describe(channel.inbox(), e), e);
    }
    if (!placed) {
      throw new FileAlreadyExistsException(
          name, null, "a file of that name still waits in " + channel.inbox());
    }
  }

  /**
   * Writes under a hidden name, marks the file as complete, flushes, and renames; never over a file
   * that waits.
   */
  private boolean place(Path target, Content content) throws IOException, InterruptedException {
    Path directory = requireNonNull(target.getParent());
    Path hidden = directory.resolve(".submit-" + UUID.randomUUID());
    try {
      create(hidden, directory);
      content.writeTo(hidden);
      CompleteMark.set(hidden);
      Durability.flushFile(hidden);
      boolean renamed = rename(hidden, target);
      Durability.flushDirectory(directory);
      return renamed;
    } finally {
      Files.deleteIfExists(hidden);
    }
  }

  /** The sender removes empty directories, and may do so between these two steps. */
  private static void create(Path file, Path directory) throws IOException {
    for (int tries = 1; ; tries++) {
      try {
        if (!Files.isDirectory(directory)) {
          Durability.createDirectories(directory);
        }
        Files.createFile(file);
        return;
      } catch (NoSuchFileException e) {
        if (tries > FileNames.MAX_LEVELS) {
          throw e;
        }
      }
    }
  }

  private void check(String name, long size) {
    String refusal = FileNames.refusal(name);
    if (refusal == null) {
      refusal =
          FileNames.isLeftAlone(name)
              ? "an inbox leaves alone names that start with a dot or end in .tmp"
              : channel.coding().refusal(name, size);
    }
    if (refusal == null && channel.inboxRules().ignores(name)) {
      refusal = "the channel's ignore setting matches this name";
    }
    if (refusal != null) {
      throw new IllegalArgumentException(FileNames.printable(name) + ": " + refusal);
    }
  }

  private boolean rename(Path hidden, Path target) throws IOException, InterruptedException {
    long startNs = System.nanoTime();
    while (!tryRename(hidden, target)) {
      Path last = stuck;
      if ((last != null && Files.exists(last))
          || System.nanoTime() - startNs > PATIENCE.toNanos()) {
        stuck = target;
        return false;
      }
      Thread.sleep(PAUSE_MS);
    }
    if (target.equals(stuck)) {
      stuck = null;
    }
    return true;
  }

  /** The JDK looks for the target and then renames, so two threads must not do it at once. */
  private static synchronized boolean tryRename(Path hidden, Path target) throws IOException {
    try {
      Files.move(hidden, target);
      return true;
    } catch (FileAlreadyExistsException e) {
      return false;
    }
  }
}
