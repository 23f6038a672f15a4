package org.evencast.bench.lab;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.evencast.cli.command.Main;
import org.jspecify.annotations.Nullable;

/**
 * Installs the launcher and a jar, so that the lab runs what users run and never builds. All labs
 * of this JVM share one installation, which goes when the JVM ends.
 */
public final class Installation {
  private static final String JAR = "evencast.jar";

  private static @Nullable Path launcher;
  private static @Nullable Path classArchive;

  private Installation() {}

  /** The top of the source tree. */
  public static Path projectRoot() {
    Path classes =
        LabException.attempt(
            () -> Path.of(Lab.class.getProtectionDomain().getCodeSource().getLocation().toURI()));
    return classes.resolve("../../..").normalize(); // From bench/target/classes, or the jar there.
  }

  /** The {@code evencast} command, for the code that this JVM runs. */
  static synchronized Path launcher() throws IOException {
    if (launcher == null) {
      Path directory =
          Files.createTempDirectory(projectRoot().resolve("bench/target"), "installed");
      Runtime.getRuntime().addShutdownHook(new Thread(() -> remove(directory)));
      launcher = install(directory);
    }
    return launcher;
  }

  /**
   * An archive for class data sharing, which saves each process about a second of CPU. It holds the
   * classes that a run of the demo loads.
   */
  static synchronized Path classArchive() throws IOException, InterruptedException {
    if (classArchive == null) {
      Path archive = launcher().resolveSibling("classes.jsa");
      Path cargo = Files.createDirectories(archive.resolveSibling("cargo"));
      Files.write(cargo.resolve("file"), new byte[300_000]);
      ProcessBuilder demo =
          new ProcessBuilder(
                  "unshare", "--net", "sh", "-c", "ip link set lo up; ./evencast demo cargo")
              .directory(cargo.resolve("..").toFile())
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD);
      demo.environment()
          .put("JAVA_OPTS", "-XX:TieredStopAtLevel=1 -XX:ArchiveClassesAtExit=" + archive);
      demo.start().waitFor();
      classArchive = archive;
    }
    return classArchive;
  }

  private static void remove(Path directory) {
    Trees.empty(directory);
    LabException.attempt(() -> Files.deleteIfExists(directory));
  }

  private static Path install(Path directory) throws IOException {
    List<Path> classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(entry -> Path.of(entry).toAbsolutePath())
            .toList();
    Optional<Path> packaged = classPath.stream().filter(entry -> entry.endsWith(JAR)).findFirst();
    if (packaged.isPresent()) {
      Files.copy(packaged.get(), directory.resolve(JAR));
    } else {
      List<String> jars = new ArrayList<>();
      for (Path entry : classPath) {
        String jar = jars.size() + ".jar";
        if (Files.isDirectory(entry)) {
          pack(entry, directory.resolve(jar));
        } else {
          Files.copy(entry, directory.resolve(jar));
        }
        jars.add(jar);
      }
      writePointerJar(jars, directory.resolve(JAR));
    }
    return Files.copy(
        projectRoot().resolve("evencast"),
        directory.resolve("evencast"),
        StandardCopyOption.COPY_ATTRIBUTES);
  }

  /** A jar stays open, so a daemon that has run out of descriptors can still load its classes. */
  private static void pack(Path classes, Path jar) throws IOException {
    String[] arguments = {"-c0Mf", jar.toString(), "-C", classes.toString(), "."};
    if (ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, arguments) != 0) {
      throw new IOException("cannot pack " + classes);
    }
  }

  /**
   * Under test the packaged jar may be absent or stale, so this one names others instead. They lie
   * beside it, since class data sharing follows only relative names.
   */
  private static void writePointerJar(List<String> classPath, Path jar) throws IOException {
    Manifest manifest = new Manifest();
    Attributes main = manifest.getMainAttributes();
    main.putValue("Manifest-Version", "1.0");
    main.putValue("Main-Class", Main.class.getName());
    main.putValue("Enable-Native-Access", "ALL-UNNAMED");
    main.putValue("Add-Exports", "java.base/jdk.internal.module");
    main.putValue("Class-Path", String.join(" ", classPath));
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
  }
}
