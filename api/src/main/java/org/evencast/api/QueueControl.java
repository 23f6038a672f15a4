package org.evencast.api;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.evencast.server.daemon.Server;
import org.evencast.server.orders.QueueOrder;
import org.evencast.server.orders.QueueOrder.Action;

/**
 * Changes one channel's queue, at a lone server or through any node of a cluster. Each change is
 * logged, and is stored before the call returns. After an exception it may have been made for some
 * files, and can be asked for again.
 *
 * <p>A pattern matches a file's name with or without its directories. In it {@code *} stands for
 * any text and {@code ?} for one character.
 */
public final class QueueControl {
  /** Enough to copy a whole queue within a bucket. */
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  /** What came of a change. */
  public interface Result {
    /** For how many files it was made. */
    long files();

    /** False if it came too late for a file, or a pattern matches none. */
    boolean isComplete();

    /** Both of these in sentences, with the names of the first few files that were passed over. */
    String message();
  }

  private record Reported(long files, boolean isComplete, String message) implements Result {}

  private final Server server;
  private final String channel;

  QueueControl(Server server, String channel) {
    this.server = server;
    this.channel = channel;
  }

  /** Takes files out of the queue. Stations record them as withdrawn, and not as lost. */
  public Result withdraw(List<String> patterns) throws IOException, InterruptedException {
    return order(Action.WITHDRAW, patterns);
  }

  /** Puts files in front of those that wait, together with any that share their bundles. */
  public Result expedite(List<String> patterns) throws IOException, InterruptedException {
    return order(Action.EXPEDITE, patterns);
  }

  /** Queues the latest version of each file again, if it is retained. It is no duplicate. */
  public Result resend(List<String> patterns) throws IOException, InterruptedException {
    return order(Action.RESEND, patterns);
  }

  /** Lets no more files begin, until {@link #resume}. Repairs go on, and so does the intake. */
  public Result pause() throws IOException, InterruptedException {
    return order(Action.PAUSE, List.of());
  }

  /** Ends a pause. */
  public Result resume() throws IOException, InterruptedException {
    return order(Action.RESUME, List.of());
  }

  private Result order(Action action, List<String> patterns)
      throws IOException, InterruptedException {
    CompletableFuture<QueueOrder.Outcome> running =
        Settings.checked(() -> server.order(new QueueOrder(action, channel, patterns)));
    try {
      QueueOrder.Outcome outcome = running.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
      return new Reported(outcome.files(), outcome.complete(), outcome.message());
    } catch (ExecutionException e) {
      throw new IOException(e.getCause() == null ? e.getMessage() : e.getCause().getMessage(), e);
    } catch (TimeoutException e) {
      throw new IOException(
          "It was stopped after " + PATIENCE.toMinutes() + " minutes; see the server's health", e);
    } finally {
      running.cancel(false);
    }
  }
}
