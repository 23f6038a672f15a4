package org.evencast.bench.peers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.evencast.bench.lab.Installation;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.LabException;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code bench/run peers}: for each row, a search for each program's best, then the rounds. */
@Command(name = "peers", description = "Evencast beside UFTP, udpcast, libnorm and a floor.")
public final class PeersCommand implements Callable<Integer> {
  private static final String METHOD =
      """
      Medians; every byte is verified. "Lead" is how many times better Evencast is.
      Each program runs with the best of its candidate settings. Trials for that do not count.
      The clock runs from the first data packet until the last file is complete at the last receiver.
      "From hand-over" starts it at the command, or at the move into the inbox: that adds the peers'
      handshakes and what Evencast hashes before its first packet. Evencast's daemons stay up, and
      their first runs are not counted. Set rates are converted to count whole Ethernet frames.
      "Cores" is how many the program kept busy, at all ends. The floor reads, hashes, sends, receives,
      hashes and writes, with no protocol. Of small files UFTP gets only the first 2,000.
      """;

  @Parameters(paramLabel = "ROW", description = "The comparisons to run.")
  List<Row> rows = List.of(Row.values());

  @Option(names = "--size", description = "The bytes to send in a run, instead of the row's own.")
  @Nullable ByteSize size;

  @Option(names = "--rounds", description = "The runs of each program that count.")
  int rounds = 3;

  @Option(names = "--programs", split = ",", description = "The programs to run.")
  List<Program> programs = List.of(Program.values());

  @Option(names = "--no-search", description = "Takes each program's first candidate untried.")
  boolean noSearch;

  @Option(names = "--trial-size", description = "The most bytes to send in a trial of the search.")
  ByteSize trialSize = ByteSize.parse("500 MB");

  @Option(
      names = "--rate",
      paramLabel = "PROGRAM=RATE",
      description = "Fixes a program's rate in the rows that run flat out, such as uftp=800M.")
  Map<Program, Rate> flatOut = new EnumMap<>(Program.class);

  @Option(names = "--timeout", description = "When a run counts as failed.")
  Duration timeout = Duration.ofSeconds(90);

  @Option(names = "--disk", description = "A directory on a real disk, for the row small-disk.")
  Path disk = Path.of("/var/tmp");

  @Option(names = "--plots", description = "Where the SVG plots go.")
  Path plots = Installation.projectRoot().resolve("bench/target/plots");

  @Override
  public Integer call() throws IOException {
    System.out.println(METHOD);
    Findings findings = new Findings();
    for (Row row : rows) {
      try {
        new RowTargets(row, compare(row, findings), findings).judge();
      } catch (LabException e) {
        findings.check(row.toString(), "failed", "to finish", false);
        System.err.println(e.getMessage());
      }
    }
    System.out.println("The plots are in " + plots);
    return findings.print();
  }

  /** Runs one row. The programs take turns, so that a slow spell of the machine hits them all. */
  Standings compare(Row row, Findings findings) throws IOException {
    ByteSize total = Objects.requireNonNullElse(size, row.size);
    ByteSize sample = new ByteSize(Math.min(total.bytes(), trialSize.bytes()));
    System.out.println(row + ": " + row.describe(total));
    Standings standings = new Standings(row);
    try (Lab lab = row == Row.SMALL_DISK ? openOnDisk() : Lab.open()) {
      List<Entrant> entrants =
          row.programs().stream()
              .filter(programs::contains)
              .map(program -> new Entrant(lab, row, program, candidates(row, program), timeout))
              .toList();
      for (Entrant entrant : entrants) {
        entrant.warmUp(total);
        entrant.search(sample);
      }
      while (entrants.stream().anyMatch(entrant -> entrant.needsRun(rounds))) {
        entrants.stream().filter(e -> e.needsRun(rounds)).forEach(e -> e.measure(total));
      }
      entrants.forEach(e -> standings.add(e.program(), e.settings(), e.results()));
      System.out.println(standings.table());
      for (Entrant entrant : entrants) {
        if (row == Row.BULK && entrant.program() == Program.EVENCAST) {
          List<Overlap> overlaps = Overlap.during(entrant.daemons(), () -> entrant.warmUp(sample));
          ThreadLoads loads = new ThreadLoads(entrant.results(), overlaps);
          System.out.println(loads.table());
          loads.judge(row, findings);
        }
      }
    }
    standings.plot(row.describe(total), plots);
    return standings;
  }

  private List<Candidate> candidates(Row row, Program program) {
    Rate fixed = row.isFlatOut() ? flatOut.get(program) : row.rate;
    return program.candidates(row).stream()
        .map(candidate -> fixed == null ? candidate : candidate.at(fixed))
        .distinct()
        .limit(noSearch ? 1 : Long.MAX_VALUE)
        .toList();
  }

  private Lab openOnDisk() throws IOException {
    String type = Files.getFileStore(disk).type();
    if (type.equals("tmpfs") || type.equals("ramfs")) {
      throw new LabException(disk + " is in memory: name a directory on a disk with --disk");
    }
    System.out.println("The files are in " + disk + ", on " + type);
    return Lab.open(disk);
  }
}
