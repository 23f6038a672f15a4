package org.evencast.bench.peers;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.evencast.bench.lab.Installation;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code bench/run peers}. */
@Command(name = "peers", description = "Evencast beside UFTP, udpcast and libnorm.")
public final class PeersCommand implements Callable<Integer> {
  private static final String METHOD =
      """
      Medians; every byte is verified. "Lead" is how many times better Evencast is.
      The clock runs from the first data packet until the last file is complete at the last receiver.
      "From hand-over" starts it at the command, or at the move into the inbox: that adds the peers'
      handshakes and what Evencast hashes before its first packet. Evencast's daemons stay up, and
      their first round is not counted. Set rates are converted to count whole Ethernet frames.
      """;

  @Parameters(paramLabel = "ROW", description = "The comparisons to run.")
  List<Row> rows = List.of(Row.values());

  @Option(names = "--size", description = "The bytes to send in a run, instead of the row's own.")
  @Nullable ByteSize size;

  @Option(names = "--rounds", description = "The runs of each program that count.")
  int rounds = 3;

  @Option(names = "--programs", split = ",", description = "The programs to run.")
  List<Program> programs = List.of(Program.values());

  @Option(
      names = "--rate",
      paramLabel = "PROGRAM=RATE",
      description = "A program's rate in the rows that run flat out, such as uftp=800M.")
  Map<Program, Rate> flatOut = new EnumMap<>(Program.class);

  @Option(names = "--timeout", description = "When a run counts as failed.")
  Duration timeout = Duration.ofSeconds(90);

  @Option(names = "--plots", description = "Where the SVG plots go.")
  Path plots = Installation.projectRoot().resolve("bench/target/plots");

  @Override
  public Integer call() throws IOException {
    System.out.println(METHOD);
    Findings findings = new Findings();
    for (Row row : rows) {
      ByteSize total = Objects.requireNonNullElse(size, row.size);
      System.out.println(row + ": " + row.describe(total));
      Map<Program, Rate> rates = new EnumMap<>(Program.class);
      for (Program program : programs) {
        Rate fastest = flatOut.getOrDefault(program, program.flatOut);
        rates.put(program, row.rate.equals(Rate.ZERO) ? fastest : row.rate);
      }
      Comparison comparison = new Comparison(row, total);
      comparison.run(rates, rounds, timeout);
      System.out.println(comparison.table());
      comparison.judge(findings);
      comparison.plot(plots);
    }
    System.out.println("The plots are in " + plots);
    return findings.print();
  }
}
