package org.evencast.bench.cases;

import java.util.concurrent.Callable;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.LabException;
import org.evencast.bench.report.Findings;

/** An experiment on the real program. Its options default to the full size; tests shrink them. */
public abstract class Case implements Callable<Integer> {
  public static final String CHANNEL = "data";

  protected abstract void run(Lab lab, Findings findings);

  public final Findings run() {
    Findings findings = new Findings();
    try (Lab lab = Lab.open()) {
      run(lab, findings);
    } catch (LabException e) {
      findings.check("the run", "failed", "to finish", false);
      System.err.println(e.getMessage());
    }
    return findings;
  }

  @Override
  public final Integer call() {
    return run().print();
  }
}
