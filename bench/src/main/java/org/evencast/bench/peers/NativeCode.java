package org.evencast.bench.peers;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Installation;

/** Compiles the sources in {@code bench/src/main/cpp} when they are first needed. */
final class NativeCode {
  private NativeCode() {}

  static Path normPeer(Host host) {
    return built(host, "norm-peer", "-lnorm");
  }

  static Path floor(Host host) {
    return built(host, "floor", "-pthread", "-lcrypto");
  }

  /** The environment in which a program's socket buffers have no cap, as Evencast's have none. */
  static Map<String, String> largeBuffers(Host host) {
    return Map.of("LD_PRELOAD", built(host, "large-buffers", "-shared", "-fPIC").toString());
  }

  private static synchronized Path built(Host host, String name, String... options) {
    Path source = Installation.projectRoot().resolve("bench/src/main/cpp/" + name + ".cpp");
    Path program = Installation.projectRoot().resolve("bench/target/" + name);
    if (program.toFile().lastModified() < source.toFile().lastModified()) {
      Path fresh = program.resolveSibling(name + "." + ProcessHandle.current().pid());
      List<Object> command =
          new ArrayList<>(List.of("g++", "-std=c++20", "-O2", "-Wall", "-o", fresh, source));
      command.addAll(List.of(options));
      host.start(command.toArray()).awaitSuccess();
      attempt(() -> Files.move(fresh, program, StandardCopyOption.ATOMIC_MOVE));
    }
    return program;
  }
}
