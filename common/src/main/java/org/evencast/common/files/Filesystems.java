package org.evencast.common.files;

import java.nio.file.Path;
import java.util.Set;

/** What the type of a filesystem says about it. */
public final class Filesystems {
  /** ext2 to ext4, XFS, Btrfs, tmpfs, ramfs, ZFS, overlayfs, F2FS and bcachefs. */
  private static final Set<Long> LOCAL =
      Set.of(
          0xef53L,
          0x58465342L,
          0x9123683eL,
          0x01021994L,
          0x858458f6L,
          0x2fc12fc1L,
          0x794c7630L,
          0xf2f52010L,
          0xca451a4eL);

  private Filesystems() {}

  /**
   * Whether this host's kernel has the filesystem to itself. Elsewhere, as on NFS and FUSE, events
   * and leases miss writers, and syncfs may do nothing.
   */
  public static boolean isLocal(Path directory) {
    return Linux.available() && LOCAL.contains(Linux.filesystemType(directory));
  }
}
