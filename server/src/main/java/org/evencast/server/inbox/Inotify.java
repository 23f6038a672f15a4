package org.evencast.server.inbox;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.Linux;
import org.evencast.common.files.Utf8Paths;
import org.jspecify.annotations.Nullable;

/** One inotify instance and its watches. Only {@link #wake} may be called by other threads. */
final class Inotify {
  static final int MODIFY = 0x2;
  static final int ATTRIB = 0x4;
  static final int CLOSE_WRITE = 0x8;
  static final int MOVED_FROM = 0x40;
  static final int MOVED_TO = 0x80;
  static final int CREATE = 0x100;
  static final int DELETE = 0x200;
  static final int IS_DIRECTORY = 0x40000000;

  private static final int MOVE_SELF = 0x800;
  private static final int OVERFLOW = 0x4000;
  private static final int IGNORED = 0x8000;
  private static final int ONLY_DIRECTORY = 0x01000000;
  private static final int DONT_FOLLOW = 0x02000000;
  private static final int EXCLUDE_UNLINKED = 0x04000000;
  private static final int EVENTS =
      MODIFY | ATTRIB | CLOSE_WRITE | MOVED_FROM | MOVED_TO | CREATE | DELETE | MOVE_SELF;
  private static final int EVENT_HEADER_BYTES = 16;

  /** A rest after a round of events, so that a flood is handled in batches. */
  private static final long GATHER_NS = Uptime.MILLISECOND_NS / 4;

  private record Watch(InboxTracker tracker, Path directory) {}

  private final int fd;
  private final int wakeFd;
  private final ByteBuffer buffer =
      ByteBuffer.allocateDirect(64 * 1024).order(ByteOrder.nativeOrder());
  private final Map<Integer, Watch> watches = new HashMap<>();
  private final Renames renames = new Renames();
  private boolean closed;

  private Inotify(int fd, int wakeFd) {
    this.fd = fd;
    this.wakeFd = wakeFd;
  }

  /** Whether the path is on one of the kernel's filesystems. */
  static boolean canWatch(Path directory) {
    return directory.getFileSystem().equals(FileSystems.getDefault());
  }

  /** Returns null if the system has no inotify, or no instance to spare. */
  static @Nullable Inotify open() {
    int fd = Linux.available() ? Linux.inotifyInit() : -1;
    if (fd < 0) {
      return null;
    }
    int wakeFd = Linux.eventFd();
    if (wakeFd < 0) {
      Linux.close(fd);
      return null;
    }
    return new Inotify(fd, wakeFd);
  }

  /** Returns false if the kernel has no more watches to give. Watching twice does no harm. */
  boolean watch(InboxTracker tracker, Path directory) {
    int mask = EVENTS | ONLY_DIRECTORY | DONT_FOLLOW | EXCLUDE_UNLINKED;
    int number = Linux.inotifyAddWatch(fd, directory, mask);
    if (number >= 0) {
      watches.put(number, new Watch(tracker, directory));
    }
    return number != -Linux.ENOSPC && number != -Linux.ENOMEM;
  }

  void unwatchTree(InboxTracker tracker, Path top) {
    var all = watches.entrySet().iterator();
    while (all.hasNext()) {
      Map.Entry<Integer, Watch> watch = all.next();
      if (watch.getValue().tracker() == tracker && watch.getValue().directory().startsWith(top)) {
        Linux.inotifyRemoveWatch(fd, watch.getKey());
        all.remove();
      }
    }
  }

  /** Waits for events or a wake-up. {@code busy} says that events have just been handled. */
  void await(long timeoutNs, boolean busy) {
    if (timeoutNs <= 0) {
      return;
    }
    if (busy) {
      LockSupport.parkNanos(GATHER_NS);
    }
    int timeoutMs = (int) ((timeoutNs + Uptime.MILLISECOND_NS - 1) / Uptime.MILLISECOND_NS);
    if (Linux.awaitReadable(fd, wakeFd, timeoutMs)) {
      Linux.read(wakeFd, buffer);
    }
  }

  /** Hands one buffer of events to their trackers. Returns false if there were none. */
  boolean dispatch(long nowNs, Runnable onOverflow) {
    int length = Linux.read(fd, buffer);
    for (int at = 0; at < length; ) {
      // struct inotify_event: watch, mask, cookie, length, and a name padded with NULs.
      int number = buffer.getInt(at);
      int mask = buffer.getInt(at + 4);
      int cookie = buffer.getInt(at + 8);
      int nameBytes = buffer.getInt(at + 12);
      at += EVENT_HEADER_BYTES;
      Watch watch = (mask & IGNORED) != 0 ? watches.remove(number) : watches.get(number);
      if ((mask & OVERFLOW) != 0) {
        onOverflow.run();
      } else if (watch != null && nameBytes > 0) {
        onChildEvent(watch, name(at, nameBytes), mask, cookie, nowNs);
      } else if (watch != null && (mask & (IGNORED | MOVE_SELF)) != 0) {
        watch.tracker().onDirectoryGone(watch.directory());
      } else if (watch != null && (mask & ATTRIB) != 0) {
        watch.tracker().onDirectoryChanged(watch.directory());
      }
      at += nameBytes;
    }
    return length > 0;
  }

  private void onChildEvent(Watch watch, byte[] bytes, int mask, int cookie, long nowNs) {
    String name = new String(bytes, ISO_8859_1);
    if ((mask & DELETE) == 0) {
      watch.tracker().onActivity(nowNs);
    }
    if ((mask & MOVED_FROM) != 0) {
      renames.begin(cookie, name);
    }
    if (FileNames.isLeftAlone(name)) {
      return;
    }
    Path directory = watch.directory();
    Path path = isAscii(bytes) ? directory.resolve(name) : Utf8Paths.resolve(directory, bytes);
    if ((mask & MOVED_TO) != 0) {
      watch.tracker().onRenamed(path, (mask & IS_DIRECTORY) != 0, renames.end(cookie), nowNs);
    } else {
      watch.tracker().onEvent(path, mask, nowNs);
    }
  }

  private byte[] name(int at, int paddedBytes) {
    int length = 0;
    while (length < paddedBytes && buffer.get(at + length) != 0) {
      length++;
    }
    byte[] bytes = new byte[length];
    buffer.get(at, bytes);
    return bytes;
  }

  private static boolean isAscii(byte[] bytes) {
    for (byte each : bytes) {
      if (each < 0) {
        return false;
      }
    }
    return true;
  }

  synchronized void wake() {
    if (!closed) {
      Linux.signal(wakeFd);
    }
  }

  synchronized void close() {
    closed = true;
    Linux.close(fd);
    Linux.close(wakeFd);
  }
}
