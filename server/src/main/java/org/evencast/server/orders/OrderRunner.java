package org.evencast.server.orders;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.evencast.server.orders.QueueOrder.Action;
import org.evencast.server.orders.QueueOrder.Outcome;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.QueueEdits;

/**
 * Carries out one order while the channel goes on sending. A crash leaves each file done or not
 * done, so the order can be given again. Its steps are confined to one worker.
 */
public final class OrderRunner {
  private OrderRunner() {}

  /** Never blocks. If the result is cancelled, the order stops at its next step. */
  public static CompletableFuture<Outcome> start(
      QueueOrder order,
      ChannelConfig config,
      QueueAccess queue,
      Catalogue catalogue,
      Executor worker) {
    OrderProgress progress = new OrderProgress(order, queue.contents(), worker);
    progress.after(
        queue.edit(QueueEdits::channel),
        channel -> {
          switch (order.action()) {
            case PAUSE, RESUME -> setPaused(order.action() == Action.PAUSE, queue, progress);
            case RESEND ->
                new Resending(progress, queue, catalogue, channel)
                    .begin(config.policy().queueSize());
            case WITHDRAW, EXPEDITE -> {
              if (order.action() == Action.WITHDRAW && config.coding().stock()) {
                throw new IOException("plain NORM receivers cannot be told of a withdrawal");
              }
              new QueueWalk(progress, queue, catalogue, channel).begin();
            }
          }
        });
    return progress.outcome;
  }

  private static void setPaused(boolean paused, QueueAccess queue, OrderProgress progress) {
    progress.after(
        queue.edit(edits -> edits.setPaused(paused)),
        changed -> {
          String news =
              paused
                  ? "Paused. Files that are on the air are completed; the others wait."
                  : "Resumed.";
          progress.finish(
              changed ? news : paused ? "It was paused already." : "It was not paused.", true);
        });
  }
}
