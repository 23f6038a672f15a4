package org.evencast.common.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class FilesTest {
  private static final String ACCENTED = "météo/100% ?#雲";

  @TempDir Path directory;

  static final class SecondDaemon {
    public static void main(String[] args) throws IOException {
      StateDirectory.open(Path.of(args[0])).close();
    }
  }

  @Test
  void refusesASecondDaemonUntilTheFirstIsDone() throws Exception {
    Path state = directory.resolve("a/state");
    try (StateDirectory first = StateDirectory.open(state)) {
      assertThat(first.subdirectory("queue")).isDirectory();
      Path alias = Files.createSymbolicLink(directory.resolve("alias"), state);
      assertThatThrownBy(() -> StateDirectory.open(alias)).hasMessageContaining("in use");
      assertThat(ChildJvm.output(ChildJvm.start(SecondDaemon.class, state)))
          .contains("in use by another daemon (process " + ProcessHandle.current().pid() + ")");
    }
    StateDirectory.open(state).close();
  }

  static final class Crasher {
    public static void main(String[] args) {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.print("hook")));
      for (int i = 1; i < 9; i++) {
        CrashPoints.reach("other");
        System.out.print(i);
        System.out.flush();
        CrashPoints.reach("here");
      }
    }
  }

  @Test
  void crashesAtTheNthPassWithoutRunningHooks() throws Exception {
    Process child = ChildJvm.start(Crasher.class, directory, "-Devencast.crash-at=here:3");
    assertThat(ChildJvm.output(child)).isEqualTo("123");
    assertThat(child.exitValue()).isEqualTo(137);
  }

  static final class AccentWriter {
    public static void main(String[] args) throws IOException {
      Path top = Path.of(args[0]);
      Path file = Utf8Paths.resolve(top, ACCENTED);
      Files.createDirectories(file.getParent());
      Files.writeString(file, Utf8Paths.relativeName(top, file));
    }
  }

  @Test
  void keepsAccentsUnderTheCLocale() throws Exception {
    assertThat(ChildJvm.output(ChildJvm.start(AccentWriter.class, directory))).isEmpty();
    try (Stream<Path> paths = Files.walk(directory)) {
      Path file = paths.filter(Files::isRegularFile).findAny().orElseThrow();
      assertThat(file.toUri().getPath()).endsWith("/" + ACCENTED);
      assertThat(Files.readString(file)).isEqualTo(ACCENTED);
    }
  }

  @Test
  void flushesFewOrManyAndNamesAFileThatIsGone() throws IOException {
    List<Path> paths = new ArrayList<>(List.of(directory));
    for (int i = 0; i < 12; i++) {
      paths.add(Files.writeString(directory.resolve("f" + i), "x"));
      Durability.flushAll(paths);
    }
    assertThatThrownBy(() -> Durability.flushAll(List.of(directory.resolve("gone"))))
        .isInstanceOf(NoSuchFileException.class);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void flushesEachFileAfterAFilesystemReportsAnErrorOnce() throws IOException {
    List<Path> files = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      files.add(Files.writeString(directory.resolve("f" + i), "x"));
    }
    // Only a flush of this very file can notice that it is gone.
    Files.delete(files.get(11));
    AtomicInteger status = new AtomicInteger(-Linux.ENOSPC);
    assertThatThrownBy(
            () -> Durability.flush(files, List.of(directory), place -> status.getAndSet(0) == 0))
        .isInstanceOf(NoSuchFileException.class);
    assertThat(status).hasValue(0);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void callsLibcAndReturnsItsErrors() throws IOException {
    assertThat(Linux.available()).isTrue();
    Path file = Files.writeString(directory.resolve("f"), "x");
    assertThat(Linux.open(directory.resolve("gone"))).isEqualTo(-2); // ENOENT
    assertThat(Linux.open(Files.createSymbolicLink(directory.resolve("l"), file))).isNegative();
    int fd = Linux.open(file);
    assertThat(Linux.startWriteBack(fd, 0, 1)).isZero();
    assertThat(Linux.syncFilesystem(fd)).isZero();
    Linux.close(fd);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void survivesAWriterThatBreaksALease() throws Exception {
    Path file = Files.writeString(directory.resolve("f"), "x");
    int fd = Linux.open(file);
    assertThat(Linux.takeReadLease(fd)).isZero();
    // Opening without blocking breaks the lease, which sends the signal, and then fails.
    Process writer =
        new ProcessBuilder("dd", "if=/dev/null", "of=" + file, "oflag=nonblock").start();
    assertThat(writer.waitFor()).isNotZero();
    Linux.close(fd);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void tellsTheOperatorWhatToDo() {
    Path full = Path.of("/dev/full");
    assertThatThrownBy(
            () -> {
              try (OutputStream out = Files.newOutputStream(full)) {
                out.write(1);
              }
            })
        .isInstanceOfSatisfying(
            IOException.class,
            e ->
                assertThat(DiskErrors.describe(full, e)).startsWith("/dev/full: the disk is full"));
    assertThat(DiskErrors.describe(directory, new AccessDeniedException("/a\nb")))
        .startsWith("/a\\x0ab: permission denied; give user");
  }
}
