package org.evencast.bench.cluster;

import java.nio.file.Path;
import org.evencast.bench.lab.Host;

/** A tmpfs that only one host sees, and that can be filled. */
record OwnDisk(Host host, Path path) {
  private static final String ROOMY = "16g";

  /** Mounts it over a directory, whose files it takes over. */
  static OwnDisk over(Host host, Path path) {
    host.keepMounts()
        .run(
            """
            mkdir -p '%1$s' '%1$s.new'
            mount -t tmpfs -o size=%2$s disk '%1$s.new'
            cp -a '%1$s/.' '%1$s.new'
            find '%1$s' -mindepth 1 -delete
            mount --bind '%1$s.new' '%1$s'
            """
                .formatted(path, ROOMY));
    return new OwnDisk(host, path);
  }

  /** Shrinks it to a little more than it holds, and fills the rest. */
  void fill() {
    host.run(
        """
        mount -o remount,size=$(($(df -k --output=used '%1$s' | tail -n 1) + 100000))k '%1$s.new'
        ! cat /dev/zero >'%1$s/.ballast'
        """
            .formatted(path));
  }

  void free() {
    host.run("rm '%1$s/.ballast'; mount -o remount,size=%2$s '%1$s.new'".formatted(path, ROOMY));
  }
}
