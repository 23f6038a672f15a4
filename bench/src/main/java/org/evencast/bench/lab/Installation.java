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
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.cli.command.Main;

/** Installs the launcher and a jar, so that the lab runs what users run and never builds. */
public final class Installation {
  private static final String JAR = "evencast.jar";

  private Installation() {}

  /** The top of the source tree. */
  public static Path projectRoot() {
    Path classes =
        LabException.attempt(
            () -> Path.of(Lab.class.getProtectionDomain().getCodeSource().getLocation().toURI()));
    return classes.resolve("../../..").normalize(); // From bench/target/classes, or the jar there.
  }

  static Path install(Path directory) throws IOException {
    List<Path> classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(entry -> Path.of(entry).toAbsolutePath())
            .toList();
    Optional<Path> packaged = classPath.stream().filter(entry -> entry.endsWith(JAR)).findFirst();
    if (packaged.isPresent()) {
      Files.copy(packaged.get(), directory.resolve(JAR));
    } else {
      List<Path> jars = new ArrayList<>();
      for (Path entry : classPath) {
        jars.add(
            Files.isDirectory(entry)
                ? pack(entry, directory.resolve(jars.size() + ".jar"))
                : entry);
      }
      writePointerJar(jars, directory.resolve(JAR));
    }
    return Files.copy(
        projectRoot().resolve("evencast"),
        directory.resolve("evencast"),
        StandardCopyOption.COPY_ATTRIBUTES);
  }

  /** A jar stays open, so a daemon that has run out of descriptors can still load its classes. */
  private static Path pack(Path classes, Path jar) throws IOException {
    String[] arguments = {"-c0Mf", jar.toString(), "-C", classes.toString(), "."};
    if (ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, arguments) != 0) {
      throw new IOException("cannot pack " + classes);
    }
    return jar;
  }

  /** Under test the packaged jar may be absent or stale, so this one names others instead. */
  private static void writePointerJar(List<Path> classPath, Path jar) throws IOException {
    Manifest manifest = new Manifest();
    Attributes main = manifest.getMainAttributes();
    main.putValue("Manifest-Version", "1.0");
    main.putValue("Main-Class", Main.class.getName());
    main.putValue("Enable-Native-Access", "ALL-UNNAMED");
    main.putValue("Add-Exports", "java.base/jdk.internal.module");
    main.putValue(
        "Class-Path",
        classPath.stream().map(entry -> entry.toUri().toString()).collect(Collectors.joining(" ")));
    new JarOutputStream(Files.newOutputStream(jar), manifest).close();
  }
}
