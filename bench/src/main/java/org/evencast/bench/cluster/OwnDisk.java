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

  /**
   * Shrinks it to a little more than it holds, and fills the rest. Writes that fail give their room
   * back, so it takes that too.
   */
  void fill() {
    host.run(
        """
        mount -o remount,size=$(($(df -k --output=used '%1$s' | tail -n 1) + 100000))k '%1$s.new'
        for _ in $(seq 20); do
          ! cat /dev/zero >>'%1$s/.ballast'
          sleep 0.1
        done
        """
            .formatted(path));
  }

  void free() {
    host.run("rm '%1$s/.ballast'; mount -o remount,size=%2$s '%1$s.new'".formatted(path, ROOMY));
  }
}
