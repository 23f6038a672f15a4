package org.evencast.bench.routed;

import java.util.List;
import java.util.concurrent.Callable;
import org.evencast.bench.cases.Case;
import org.evencast.bench.report.Findings;
import picocli.CommandLine.Option;

/** An experiment that is made once for each of several routings, each time on a new backbone. */
abstract class RoutedCase implements Callable<Integer> {
  @Option(names = "--routing", split = ",", description = "Of ${COMPLETION-CANDIDATES}.")
  List<Routing> routings;

  RoutedCase(Routing... usual) {
    routings = List.of(usual);
  }

  abstract void run(Backbone backbone, Findings findings);

  final Findings run() {
    Findings findings = new Findings();
    for (Routing routing : routings) {
      Case.inLab(
          findings,
          lab -> {
            lab.useQuickCompiler(); // The rates are low, and the routers need the CPU.
            run(new Backbone(lab, routing), findings);
          });
    }
    return findings;
  }

  @Override
  public final Integer call() {
    return run().print();
  }
}
