package org.evencast.bench.lab;

import static org.evencast.bench.lab.LabException.attempt;

import com.sun.jna.LastErrorException;
import com.sun.jna.Native;
import com.sun.jna.NativeLong;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A real file system on a loop device, mounted at a directory of a host. Only that host sees the
 * mount. The kernel unmounts it and frees the device when the lab ends the host's processes.
 */
public final class LoopDisk {
  /** {@code EXT4_IOC_SHUTDOWN}, which XFS shares. */
  private static final NativeLong SHUTDOWN = new NativeLong(0x8004587DL, true);

  private static final int NO_LOG_FLUSH = 2;
  private static final int READ_ONLY = 0;

  private final Host host;
  private final String name;

  /** Makes and mounts it. The image is sparse, so the size costs nothing until it is used. */
  public LoopDisk(Host host, String name, String type, int megabytes) {
    this.host = host.keepMounts();
    this.name = name;
    host.run(
        "mkdir %1$s; truncate -s %3$dM %1$s.img; mkfs.%2$s -q %1$s.img"
            .formatted(name, type, megabytes));
    mount();
  }

  /** A path on it, by which this JVM can reach it. */
  public Path resolve(String child) {
    return host.seen(name).resolve(child);
  }

  public void mount() {
    host.run("mount -o loop %1$s.img %1$s".formatted(name));
  }

  /** Waits until nothing uses it, and unmounts it. */
  public void unmount() {
    requireMounted();
    host.run("until umount %s; do sleep 0.1; done".formatted(name));
  }

  /** Makes every write wait. A process that waits cannot even be killed, so always thaw it. */
  public void freeze() {
    requireMounted();
    host.run("fsfreeze --freeze " + name);
  }

  public void thaw() {
    host.run("fsfreeze --unfreeze " + name);
  }

  /**
   * Kills a process and drops all that was not yet flushed. The file system then fails every call
   * until it is mounted again.
   *
   * <p>The signal and the shutdown are two system calls in a row. A command such as {@code xfs_io}
   * would leave milliseconds between them, in which a flush could end, or the process could see its
   * disk fail and tell the other side. A real power cut allows neither.
   */
  public void cutPower(Job job) {
    requireMounted();
    int[] flags = {NO_LOG_FLUSH};
    int root = Libc.open(host.seen(name).toString(), READ_ONLY);
    try {
      job.sendKill();
      Libc.ioctl(root, SHUTDOWN, flags);
    } finally {
      Libc.close(root);
    }
    job.awaitExit();
  }

  /** Keeps a freeze or a shutdown from ever reaching the file system around an absent mount. */
  private void requireMounted() {
    if (device(host.seen(name)).equals(device(host.directory()))) {
      throw new LabException(name + " is not mounted on " + host.name());
    }
  }

  private static Object device(Path path) {
    return attempt(() -> Files.getAttribute(path, "unix:dev"));
  }

  private static final class Libc {
    static {
      Native.register(Libc.class, "c");
    }

    static native int open(String path, int flags) throws LastErrorException;

    static native int ioctl(int fd, NativeLong request, int[] argument) throws LastErrorException;

    static native int close(int fd);
  }
}
