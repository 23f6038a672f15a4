package org.evencast.bench.histories;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.evencast.bench.simhost.SimProcess;
import org.evencast.bench.simhost.World;
import org.evencast.server.orders.QueueOrder;
import org.evencast.server.orders.QueueOrder.Action;
import org.evencast.server.orders.QueueOrder.Outcome;
import org.evencast.server.store.FileListing;
import org.jspecify.annotations.Nullable;

/** The person who runs {@code evencast queue}, at any node, and tells a {@link QueueChecker}. */
final class QueueOperator {
  private static final long POLL_NS = 100 * Dice.MS;

  /** As long as the command waits. */
  private static final long PATIENCE_NS = 600 * Dice.SECOND;

  private record Running(SimProcess host, CompletableFuture<Outcome> outcome) {}

  private final World world;
  private final Dice dice;
  private final Plan plan;
  private final DataCentre server;
  private boolean hasPaused;

  QueueOperator(World world, Dice dice, Plan plan, DataCentre server) {
    this.world = world;
    this.dice = dice;
    this.plan = plan;
    this.server = server;
  }

  /** Gives a few orders for one channel, mostly while that is paused and gathers a backlog. */
  void work(long lastsNs) throws IOException {
    String channel = dice.oneOf(plan.channels()).name();
    for (int left = dice.between(1, 4); left > 0; left--) {
      world.after(dice.random().nextLong(lastsNs / 2), () -> server.producer.burst(channel));
    }
    for (int left = dice.between(1, 6); left > 0; left--) {
      world.after(dice.random().nextLong(lastsNs), () -> orderFiles(channel));
    }
    if (dice.chance(0.8)) {
      hasPaused = true;
      give(
          new QueueOrder(Action.PAUSE, channel, List.of()),
          outcome -> world.after(lastsNs, () -> resume(channel)));
    }
  }

  /** A backup or a replica may have brought a pause back. */
  void resumeWhatCameBack() throws IOException {
    if (hasPaused && server.wentBack()) {
      for (Plan.Channel channel : plan.channels()) {
        resume(channel.name());
      }
    }
  }

  private void resume(String channel) throws IOException {
    give(
        new QueueOrder(Action.RESUME, channel, List.of()),
        outcome -> {
          if (outcome == null) {
            world.after(Dice.SECOND, () -> resume(channel));
          }
        });
  }

  private void orderFiles(String channel) throws IOException {
    Action action = dice.oneOf(List.of(Action.WITHDRAW, Action.EXPEDITE, Action.RESEND));
    String likely = action == Action.RESEND ? "sent" : "queued";
    List<String> names =
        server.listing().stream()
            .filter(file -> file.channel().equals(channel))
            .filter(file -> file.state().equals(likely) || dice.chance(0.1))
            .map(FileListing.File::name)
            .toList();
    if (!names.isEmpty()) {
      QueueOrder order =
          new QueueOrder(
              action,
              channel,
              Stream.generate(() -> dice.oneOf(names)).limit(dice.scaled(1, 10)).toList());
      give(order, outcome -> {});
      if (dice.chance(0.3)) {
        // A colleague has the same idea, and so wants files of the same bundles.
        give(new QueueOrder(action, channel, List.of(dice.oneOf(names))), outcome -> {});
      }
    }
  }

  /** {@code then} gets null if the order has failed or was cut short. */
  private void give(QueueOrder order, Consumer<@Nullable Outcome> then) throws IOException {
    ServerSite node = dice.oneOf(server.nodes);
    world.note("operator at " + node.machine.name + ": " + order);
    QueueChecker.Given given = server.queue.given(order);
    List<Running> running = new ArrayList<>();
    try {
      node.call((daemon, host) -> running.add(new Running(host, daemon.order(order))));
    } catch (IOException e) {
      world.note("the order is refused: " + e.getMessage());
    }
    if (running.isEmpty()) {
      server.queue.ended(given, null);
      then.accept(null);
    } else {
      await(running.get(0), given, then, world.events.now() + PATIENCE_NS);
    }
  }

  private void await(
      Running order, QueueChecker.Given given, Consumer<@Nullable Outcome> then, long untilNs)
      throws IOException {
    if (order.outcome.isDone() || !order.host.isAlive()) {
      Outcome outcome = order.outcome.exceptionally(failure -> null).getNow(null);
      server.queue.ended(given, outcome);
      then.accept(outcome);
    } else if (world.events.now() > untilNs) {
      world.fail("order not followed: there is no answer to " + given.order());
    } else {
      world.after(POLL_NS, () -> await(order, given, then, untilNs));
    }
  }
}
