package org.evencast.common.files;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Named places where a test can end the process as {@code kill -9} would. With {@code
 * -Devencast.crash-at=NAME} it dies on first reaching that point; with {@code NAME:N}, the Nth
 * time.
 */
public final class CrashPoints {
  public static final String PROPERTY = "evencast.crash-at";

  /** What a shell reports for SIGKILL. */
  public static final int EXIT_STATUS = 137;

  private static final String[] SETTING = System.getProperty(PROPERTY, "").split(":", 2);
  private static final String POINT = SETTING[0];
  private static final boolean ARMED = !POINT.isEmpty();
  private static final AtomicLong remaining =
      new AtomicLong(SETTING.length == 2 ? Long.parseLong(SETTING[1]) : 1);

  private CrashPoints() {}

  /** Costs nothing once compiled, unless the property is set. */
  public static void reach(String point) {
    if (ARMED && POINT.equals(point) && remaining.decrementAndGet() <= 0) {
      Runtime.getRuntime().halt(EXIT_STATUS);
    }
  }
}
