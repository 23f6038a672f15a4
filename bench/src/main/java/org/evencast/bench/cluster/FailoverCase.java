package org.evencast.bench.cluster;

import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.Rate;
import picocli.CommandLine.Option;

/** Something that befalls a {@link Rig} while the standard workload flows. */
abstract class FailoverCase extends Case {
  @Option(names = "--rate", description = "The link's rate.")
  Rate rate = Rate.parse("100 Mb/s");

  @Option(names = "--load", description = "The share of the link that the workload fills.")
  double load = 0.9;

  @Option(names = "--channels", description = "How many. The workload takes one of them.")
  int channels = 1;

  /** False in a test, which shares its cores with others and so judges no time. */
  boolean timed = true;

  /** It must end with one of the rig's checks of the files, which stops the supply. */
  abstract void exercise(Rig rig, Findings findings);

  @Override
  protected final void run(Lab lab, Findings findings) {
    try (Rig rig = new Rig(lab, rate, load, channels)) {
      runOn(rig, findings);
    }
  }

  final void runOn(Rig rig, Findings findings) {
    rig.supply.start();
    exercise(rig, findings);
  }

  /** Fails too if the data never came from another node. */
  final void expectGap(Findings findings, String event, Airtime airtime, double seconds) {
    findings.atMost(
        event + ": longest gap, s",
        airtime.gaps().max().orElse(Double.NaN),
        timed ? seconds : Double.MAX_VALUE);
  }
}
