package org.evencast.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** The CPU that a benchmark runs on. Speeds, and even leads over the peers, depend on it. */
public record Processor(String model, int cores, boolean sha, boolean avx512) {
  /** This machine's, as a line to head a result. */
  public static String describe() {
    int cores = Runtime.getRuntime().availableProcessors();
    try {
      return "CPU: " + parse(Files.readAllLines(Path.of("/proc/cpuinfo")), cores);
    } catch (IOException notLinux) {
      return "CPU: %s, %d cores, instructions unknown"
          .formatted(System.getProperty("os.arch"), cores);
    }
  }

  /** Reads {@code /proc/cpuinfo}, in which x86 and Arm name things differently. */
  static Processor parse(List<String> cpuinfo, int cores) {
    List<String> flags =
        List.of(field(cpuinfo, "flags").or(() -> field(cpuinfo, "Features")).orElse("").split(" "));
    // A virtual machine may give several generations one name, so the numbers are added.
    String model =
        field(cpuinfo, "model name").orElse(System.getProperty("os.arch"))
            + field(cpuinfo, "cpu family").map(family -> ", family " + family).orElse("")
            + field(cpuinfo, "model").map(number -> " model " + number).orElse("")
            + field(cpuinfo, "CPU part").map(part -> ", part " + part).orElse("");
    return new Processor(
        model,
        cores,
        flags.contains("sha_ni") || flags.contains("sha2"),
        flags.contains("avx512f"));
  }

  @Override
  public String toString() {
    return "%s; %d cores; SHA instructions: %s; AVX-512: %s"
        .formatted(model, cores, sha ? "yes" : "no", avx512 ? "yes" : "no");
  }

  private static Optional<String> field(List<String> cpuinfo, String name) {
    return cpuinfo.stream()
        .map(line -> line.split(":", 2))
        .filter(parts -> parts.length == 2 && parts[0].strip().equals(name))
        .map(parts -> parts[1].strip())
        .findFirst();
  }
}
