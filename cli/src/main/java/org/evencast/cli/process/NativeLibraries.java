package org.evencast.cli.process;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Gives Netty, SQLite, JNA and zstd a private directory to unpack their libraries into, on a file
 * system that lets them run. Each start sweeps away the directories of processes that were killed.
 */
public final class NativeLibraries {
  private static final String PREFIX = "evencast-native-";
  private static final Pattern NAME = Pattern.compile(PREFIX + "(\\d{1,10})-\\d+");
  private static volatile @Nullable Path directory;

  private NativeLibraries() {}

  /** Call before any of them is used. */
  public static void prepare() {
    System.getProperties().putIfAbsent("io.netty.leakDetection.level", "disabled");
    List<String> places =
        Stream.of(
                System.getenv("RUNTIME_DIRECTORY"),
                System.getProperty("java.io.tmpdir"),
                System.getenv("STATE_DIRECTORY"),
                System.getProperty("user.home"),
                "/var/tmp",
                "/dev/shm")
            .filter(Objects::nonNull)
            .toList();
    if (places.stream().noneMatch(place -> tryIn(Path.of(place)))) {
      LoggerFactory.getLogger(NativeLibraries.class)
          .warn(
              "Native libraries can run in none of {}; set -Djava.io.tmpdir in JAVA_OPTS", places);
    }
  }

  private static boolean tryIn(Path place) {
    try {
      Path own = Files.createTempDirectory(place, PREFIX + ProcessHandle.current().pid() + "-");
      Path probe = Files.createFile(own.resolve("probe"));
      if (!probe.toFile().setExecutable(true) || !Files.isExecutable(probe)) { // Mounted noexec.
        delete(own);
        return false;
      }
      directory = own;
      for (String key :
          List.of("io.netty.native.workdir", "org.sqlite.tmpdir", "jna.tmpdir", "ZstdTempFolder")) {
        System.getProperties().putIfAbsent(key, own.toString());
      }
      sweep(place, own);
      return true;
    } catch (IOException e) {
      return directory != null;
    }
  }

  private static void sweep(Path place, Path own) throws IOException {
    try (DirectoryStream<Path> others = Files.newDirectoryStream(place, PREFIX + "*")) {
      for (Path other : others) {
        Matcher name = NAME.matcher(other.getFileName().toString());
        if (name.matches()
            && !other.equals(own)
            && isGone(Long.parseLong(name.group(1)))
            && Files.isDirectory(other, LinkOption.NOFOLLOW_LINKS)
            && Files.getOwner(other, LinkOption.NOFOLLOW_LINKS).equals(Files.getOwner(own))) {
          delete(other);
        }
      }
    }
  }

  /** In a container, each run has the same process id as the one before it. */
  private static boolean isGone(long pid) {
    return pid == ProcessHandle.current().pid() || ProcessHandle.of(pid).isEmpty();
  }

  static void remove() {
    Path own = directory;
    if (own != null) {
      delete(own);
    }
  }

  private static void delete(Path unpacked) {
    try (DirectoryStream<Path> files = Files.newDirectoryStream(unpacked)) {
      for (Path file : files) {
        Files.delete(file);
      }
      Files.delete(unpacked);
    } catch (IOException e) {
      // Another process swept it first, or the next start will.
    }
  }
}
