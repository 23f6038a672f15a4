package org.evencast.bench.cases;

import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.LabException;
import org.evencast.bench.report.Findings;

/** An experiment on the real program. Its options default to the full size; tests shrink them. */
public abstract class Case implements Callable<Integer> {
  public static final String CHANNEL = "data";

  protected abstract void run(Lab lab, Findings findings);

  public final Findings run() {
    Findings findings = new Findings();
    inLab(findings, lab -> run(lab, findings));
    return findings;
  }

  /** Makes an experiment in a lab of its own. One that breaks off counts as a missed target. */
  public static void inLab(Findings findings, Consumer<Lab> experiment) {
    try (Lab lab = Lab.open()) {
      experiment.accept(lab);
    } catch (LabException e) {
      findings.check("the run", "failed", "to finish", false);
      System.err.println(e.getMessage());
    }
  }

  @Override
  public final Integer call() {
    return run().print();
  }
}
