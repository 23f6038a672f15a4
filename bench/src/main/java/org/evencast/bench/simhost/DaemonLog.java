package org.evencast.bench.simhost;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;
import org.slf4j.helpers.FormattingTuple;
import org.slf4j.helpers.MessageFormatter;

/**
 * Takes what simulated daemons log into their world's log, and makes an internal error a failure.
 */
final class DaemonLog extends TurboFilter {
  private static final ThreadLocal<World> WORLD = new ThreadLocal<>();

  static {
    ((LoggerContext) LoggerFactory.getILoggerFactory()).addTurboFilter(new DaemonLog());
  }

  /** For what is logged on this thread. */
  static void divertTo(World world) {
    WORLD.set(world);
  }

  static void restore() {
    WORLD.remove();
  }

  @Override
  public FilterReply decide(
      @Nullable Marker marker,
      Logger logger,
      Level level,
      @Nullable String format,
      Object @Nullable [] arguments,
      @Nullable Throwable thrown) {
    World world = WORLD.get();
    if (world == null) {
      return FilterReply.NEUTRAL;
    }
    SimProcess process = world.running();
    if (format != null
        && process != null
        && process.isAlive()
        && level.isGreaterOrEqual(Level.INFO)) {
      FormattingTuple line = MessageFormatter.arrayFormat(format, arguments);
      Throwable cause = thrown != null ? thrown : line.getThrowable();
      world.note(
          process.machine.name + ": " + line.getMessage() + (cause == null ? "" : ": " + cause));
      if (cause != null && format.startsWith("Internal error")) {
        process.broke(cause);
      }
    }
    return FilterReply.DENY;
  }
}
