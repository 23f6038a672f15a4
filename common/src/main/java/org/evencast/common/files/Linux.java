package org.evencast.common.files;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The libc calls that the JDK lacks, for Linux on x86-64 and arm64. Ask {@link #available()} first.
 * A call that fails returns the negated error number.
 */
public final class Linux {
  public static final int EINTR = 4;
  public static final int EAGAIN = 11;
  public static final int ENOMEM = 12;

  public static final int ENFILE = 23;
  public static final int EMFILE = 24;
  public static final int ENOSPC = 28;

  private static final int O_NONBLOCK = 0x800;
  private static final int O_CLOEXEC = 0x80000;
  private static final int O_NOFOLLOW = "aarch64".equals(Platform.ARCH) ? 0x8000 : 0x20000;
  private static final int F_SETSIG = 10;
  private static final int F_SETLEASE = 1024;
  private static final int F_RDLCK = 0;
  private static final int SIGURG = 23;
  private static final int POLLIN = 1;
  private static final int SYNC_FILE_RANGE_WRITE = 2;
  private static final int STATFS_LONGS = 15;
  private static final int STATX_LONGS = 32;
  private static final int STATX_BTIME = 0x800;
  private static final int AT_FDCWD = -100;
  private static final int AT_SYMLINK_NOFOLLOW = 0x100;
  private static final int RENAME_NOREPLACE = 1;
  private static final int SCHED_ATTR_LONGS = 6;
  private static final int SCHED_FLAG_RESET_ON_FORK = 1;
  private static final int FAVOURED_NICE = -10;
  private static final long SHORTEST_SLICE_NS = 100_000;

  private Linux() {}

  /** Whether the calls can be made. The first use loads JNA. */
  public static boolean available() {
    return Libc.LOADED;
  }

  /** Opens for reading, without following a final symbolic link or waiting for a pipe's writer. */
  public static int open(Path path) {
    return result(Libc.open(terminated(path), O_NONBLOCK | O_CLOEXEC | O_NOFOLLOW));
  }

  public static void close(int fd) {
    Libc.close(fd);
  }

  /** Reads into the start of a direct buffer, and returns the count of bytes. */
  public static int read(int fd, ByteBuffer direct) {
    return result((int) Libc.read(fd, direct.clear(), direct.capacity()));
  }

  /** Flushes the whole filesystem that holds the open file. */
  static int syncFilesystem(int fd) {
    return result(Libc.syncfs(fd));
  }

  /** Starts writing a range's dirty pages, and does not wait for them to reach the disk. */
  static int startWriteBack(int fd, long offset, long length) {
    return result(Libc.sync_file_range(fd, offset, length, SYNC_FILE_RANGE_WRITE));
  }

  /** Takes a read lease until the file is closed. Fails with EAGAIN while it has a writer. */
  public static int takeReadLease(int fd) {
    // A writer that breaks the lease raises SIGIO, which kills a JVM. SIGURG is ignored by default.
    int redirected = result(Libc.fcntl(fd, F_SETSIG, SIGURG));
    return redirected < 0 ? redirected : result(Libc.fcntl(fd, F_SETLEASE, F_RDLCK));
  }

  /** Returns the magic number of the filesystem that holds the path, as in statfs(2). */
  public static long filesystemType(Path path) {
    long[] statfs = new long[STATFS_LONGS];
    int status = result(Libc.statfs(terminated(path), statfs));
    return status < 0 ? status : statfs[0];
  }

  /** When a file was made, which JDK 17 does not tell; null if its filesystem keeps no record. */
  public static @Nullable Instant birthTime(Path path) {
    // A little-endian struct statx: the mask of what is known comes first, and stx_btime at 0x50.
    long[] statx = new long[STATX_LONGS];
    long number = "aarch64".equals(Platform.ARCH) ? 291 : 332;
    long status =
        Libc.syscall(number, AT_FDCWD, terminated(path), AT_SYMLINK_NOFOLLOW, STATX_BTIME, statx);
    return status == 0 && (statx[0] & STATX_BTIME) != 0
        ? Instant.ofEpochSecond(statx[10], statx[11] & 0xffff_ffffL)
        : null;
  }

  /** Removes an empty directory and nothing else. The JDK would unlink a file in its place. */
  public static int removeDirectory(Path directory) {
    return result(Libc.rmdir(terminated(directory)));
  }

  /** Renames, or fails with EEXIST. Some filesystems, NFS among them, cannot do this. */
  static int renameUnlessTaken(Path from, Path to) {
    long number = "aarch64".equals(Platform.ARCH) ? 276 : 316;
    return result(
        (int)
            Libc.syscall(
                number, AT_FDCWD, terminated(from), AT_FDCWD, terminated(to), RENAME_NOREPLACE));
  }

  /** Makes an inotify instance whose reads never block. */
  public static int inotifyInit() {
    return result(Libc.inotify_init1(O_NONBLOCK | O_CLOEXEC));
  }

  public static int inotifyAddWatch(int fd, Path directory, int mask) {
    return result(Libc.inotify_add_watch(fd, terminated(directory), mask));
  }

  public static void inotifyRemoveWatch(int fd, int watch) {
    Libc.inotify_rm_watch(fd, watch);
  }

  /** Makes a descriptor that {@link #signal} turns readable, to end another thread's wait. */
  public static int eventFd() {
    return result(Libc.eventfd(0, O_NONBLOCK | O_CLOEXEC));
  }

  public static void signal(int eventFd) {
    Libc.eventfd_write(eventFd, 1);
  }

  /** Waits until either descriptor can be read. Returns whether the second can. */
  public static boolean awaitReadable(int first, int second, int timeoutMs) {
    // Two little-endian struct pollfd: an int, then the wanted and the returned events as shorts.
    int[] fds = {first, POLLIN, second, POLLIN};
    return Libc.poll(fds, 2, timeoutMs) > 0 && fds[3] >>> 16 != 0;
  }

  /**
   * Asks for the scheduler's shortest slice for this thread, so that from Linux 6.12 on it runs as
   * soon as it wakes. That takes no privilege and gives no greater share of the CPU. Threads that
   * it starts do not inherit it; see sched_setattr(2).
   */
  public static void preferPromptWakeUps() {
    changeScheduling(attributes -> attributes[3] = SHORTEST_SLICE_NS);
  }

  /**
   * Asks for ten times the usual share of a busy CPU for this thread, unless the operator has set a
   * nice value. Without RLIMIT_NICE or privilege, nothing changes.
   */
  public static void preferOverOthers() {
    changeScheduling(
        attributes ->
            attributes[2] =
                attributes[2] == 0 ? Integer.toUnsignedLong(FAVOURED_NICE) : attributes[2]);
  }

  private static void changeScheduling(Consumer<long[]> change) {
    // A little-endian struct sched_attr: size and policy, flags, nice and priority, runtime, ...
    long[] attributes = new long[SCHED_ATTR_LONGS];
    boolean arm = "aarch64".equals(Platform.ARCH);
    long size = SCHED_ATTR_LONGS * 8L;
    if (Libc.syscall(arm ? 275 : 315, 0, attributes, size, 0) != 0 || attributes[0] != size) {
      return; // The operator has chosen another policy.
    }
    attributes[1] |= SCHED_FLAG_RESET_ON_FORK;
    change.accept(attributes);
    Libc.syscall(arm ? 274 : 314, 0, attributes, 0, 0);
  }

  /** What libc calls an error number, in the language of the process's locale. */
  public static String errorText(int number) {
    return Libc.strerror(number);
  }

  private static int result(int value) {
    return value < 0 ? -Native.getLastError() : value;
  }

  private static byte[] terminated(Path path) {
    byte[] bytes = Utf8Paths.bytes(path);
    return Arrays.copyOf(bytes, bytes.length + 1);
  }

  /** Both platforms pass the variadic integers of open and fcntl just as they do fixed ones. */
  private static final class Libc {
    static final boolean LOADED = load();

    private static boolean load() {
      if (!Platform.isLinux()
          || !("x86-64".equals(Platform.ARCH) || "aarch64".equals(Platform.ARCH))) {
        return false;
      }
      try {
        Native.register(Libc.class, Platform.C_LIBRARY_NAME);
        return true;
      } catch (LinkageError e) {
        LoggerFactory.getLogger(Linux.class)
            .warn("Cannot call libc, so slower portable file handling is used: {}", e.toString());
        return false;
      }
    }

    static native int open(byte[] path, int flags);

    static native int close(int fd);

    static native long read(int fd, ByteBuffer buffer, long count);

    static native int fcntl(int fd, int command, long argument);

    static native int syncfs(int fd);

    static native String strerror(int number);

    static native long syscall(long number, long thread, long[] attributes, long a, long b);

    static native long syscall(
        long number, long directory, byte[] path, long flags, long mask, long[] result);

    static native long syscall(
        long number, long fromDirectory, byte[] from, long toDirectory, byte[] to, long flags);

    static native int rmdir(byte[] path);

    static native int sync_file_range(int fd, long offset, long length, int flags);

    static native int statfs(byte[] path, long[] result);

    static native int inotify_init1(int flags);

    static native int inotify_add_watch(int fd, byte[] path, int mask);

    static native int inotify_rm_watch(int fd, int watch);

    static native int eventfd(int initial, int flags);

    static native int eventfd_write(int fd, long value);

    static native int poll(int[] fds, long count, int timeoutMs);
  }
}
