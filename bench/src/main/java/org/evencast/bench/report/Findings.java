package org.evencast.bench.report;

import java.util.ArrayList;
import java.util.List;
import org.evencast.probe.report.Table;

/** Measured figures beside their targets. A benchmark prints them; a test asserts on them. */
public final class Findings {
  private final Table table = new Table("what", "figure", "target", "result");
  private final List<String> unmet = new ArrayList<>();

  public void check(String what, Object figure, String target, boolean met) {
    table.row(what, figure, target, met ? "met" : "NOT MET");
    if (!met) {
      unmet.add(what + ": " + figure + ", but the target is " + target);
    }
  }

  public void atLeast(String what, double figure, double target) {
    check(what, figure, "at least " + Table.number(target), figure >= target);
  }

  public void atMost(String what, double figure, double target) {
    check(what, figure, "at most " + Table.number(target), figure <= target);
  }

  public void atLeast(String what, long count, long target) {
    check(what, count, "at least " + target, count >= target);
  }

  public void atMost(String what, long count, long target) {
    check(what, count, "at most " + target, count <= target);
  }

  public void equal(String what, Object figure, Object target) {
    check(what, figure, target.toString(), figure.equals(target));
  }

  /** A figure that has no target. */
  public void note(String what, Object figure) {
    table.row(what, figure, "-", "-");
  }

  /** One line for each target that was not met. */
  public List<String> unmet() {
    return List.copyOf(unmet);
  }

  /** Prints the table and returns the exit status: 1 if a target was not met. */
  public int print() {
    System.out.print(table);
    return unmet.isEmpty() ? 0 : 1;
  }
}
