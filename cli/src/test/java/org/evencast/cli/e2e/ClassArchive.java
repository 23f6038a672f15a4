package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.evencast.cli.command.Main;
import org.evencast.cli.process.ScratchDirectory;

/**
 * Programs with an archive for class data sharing, which saves each child process a third of its
 * CPU time. An archive holds the classes that a run of the demo loads.
 */
final class ClassArchive {
  private ClassArchive() {}

  /** The arguments of {@code java} that name the code under test. */
  static List<String> ofThisJvm() throws IOException {
    Path directory = directoryUntilExit();
    return archived(List.of("-cp", classPathOfJars(directory), Main.class.getName()), directory);
  }

  /** The arguments of {@code java} that name the program in a jar. */
  static List<String> ofJar(Path jar) throws IOException {
    return archived(List.of("-jar", jar.toString()), directoryUntilExit());
  }

  private static List<String> archived(List<String> plain, Path directory) throws IOException {
    Path archive = directory.resolve("classes.jsa");
    runDemo(with(plain, "-XX:ArchiveClassesAtExit=" + archive), directory);
    // A JVM that could make no archive runs without one.
    return with(plain, "-XX:SharedArchiveFile=" + archive, "-Xlog:cds*=off");
  }

  /** This JVM's class path with each directory packed, since an archive can refer only to jars. */
  private static String classPathOfJars(Path directory) {
    ToolProvider tool = ToolProvider.findFirst("jar").orElseThrow();
    List<String> jars = new ArrayList<>();
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      if (Files.isRegularFile(Path.of(entry))) {
        jars.add(entry);
      } else if (!entry.isEmpty() && Files.isDirectory(Path.of(entry))) {
        String jar = directory.resolve(jars.size() + ".jar").toString();
        assertThat(tool.run(System.out, System.err, "-c0Mf", jar, "-C", entry, ".")).isZero();
        jars.add(jar);
      }
    }
    return String.join(File.pathSeparator, jars);
  }

  private static void runDemo(List<String> recording, Path directory) throws IOException {
    Path cargo = Files.createDirectory(directory.resolve("cargo"));
    Files.write(cargo.resolve("file"), new byte[300_000]);
    Path log = directory.resolve("demo.log");
    try (Child demo = new Child(recording, directory, log, List.of("demo", cargo.toString()))) {
      demo.awaitExit();
    }
  }

  private static List<String> with(List<String> plain, String... options) {
    return Stream.concat(Stream.of(options), plain.stream()).toList();
  }

  private static Path directoryUntilExit() throws IOException {
    ScratchDirectory scratch = ScratchDirectory.create("classes");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> remove(scratch)));
    return scratch.path();
  }

  private static void remove(ScratchDirectory scratch) {
    try {
      scratch.close();
    } catch (IOException e) {
      System.err.println("Could not remove " + scratch.path() + ": " + e);
    }
  }
}
