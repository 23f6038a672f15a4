package org.evencast.cli.process;

import java.io.Console;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lines that are drawn again in their place on a terminal. Anywhere else it writes nothing. */
public final class Progress {
  private static final int BAR_WIDTH = 24;

  /** A line that wrapped could not be drawn over. */
  private static final int MAX_WIDTH = 79;

  private static final String ERASE_LINE = "\r\033[K";
  private static final String UP = "\033[A";

  /** The one whose lines are last on the screen. The class's lock guards it and those lines. */
  private static @Nullable Progress onScreen;

  private final PrintWriter out;
  private final boolean terminal;
  private List<String> shown = List.of();

  public Progress(PrintWriter out) {
    this(out, isTerminal());
  }

  Progress(PrintWriter out, boolean terminal) {
    this.out = out;
    this.terminal = terminal;
  }

  /** Has a line of the log written above what is shown, since the next drawing would erase it. */
  static synchronized void above(Runnable write) {
    Progress progress = onScreen;
    if (progress == null) {
      write.run();
      return;
    }
    List<String> lines = progress.shown;
    progress.clear();
    write.run();
    progress.show(lines);
  }

  /** A bar with its percentage, full when there is nothing to do. */
  public static String bar(long done, long total) {
    double share = total <= 0 ? 1 : Math.min(1, (double) done / (double) total);
    int filled = (int) (share * BAR_WIDTH);
    return "[%s%s] %3d%%"
        .formatted("#".repeat(filled), "-".repeat(BAR_WIDTH - filled), (int) (share * 100));
  }

  public boolean isVisible() {
    return terminal;
  }

  /** Replaces what is shown. */
  public void show(List<String> lines) {
    if (!terminal) {
      return;
    }
    synchronized (Progress.class) {
      StringBuilder text = new StringBuilder(ERASE_LINE + (UP + ERASE_LINE).repeat(shown.size()));
      lines.forEach(line -> text.append(line, 0, Math.min(line.length(), MAX_WIDTH)).append('\n'));
      shown = List.copyOf(lines);
      onScreen = lines.isEmpty() ? null : this;
      out.print(text);
      out.flush();
    }
  }

  /** Leaves what is shown for good, so that other text may follow it. */
  public void keep() {
    synchronized (Progress.class) {
      shown = List.of();
      onScreen = null;
    }
  }

  public void clear() {
    show(List.of());
  }

  /** From Java 22 to 24 there is a console even without a terminal, and a method that tells. */
  @SuppressWarnings("SystemConsoleNull")
  private static boolean isTerminal() {
    Console console = System.console();
    try {
      return console != null
          && !"dumb".equals(System.getenv("TERM"))
          && (boolean) Console.class.getMethod("isTerminal").invoke(console);
    } catch (ReflectiveOperationException e) {
      return true;
    }
  }
}
