package org.evencast.bench.histories;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.evencast.bench.simhost.World;
import org.evencast.server.orders.QueueOrder;
import org.evencast.server.orders.QueueOrder.Action;
import org.evencast.server.orders.QueueOrder.Outcome;
import org.evencast.server.store.FileListing;
import org.jspecify.annotations.Nullable;

/**
 * Holds the server's listing against an operator's orders: what an answer says is done stays done,
 * and no other file is touched. A server that has gone back in time is excused.
 */
final class QueueChecker {
  /** An order, and its channel's files at the moment before. */
  record Given(int serial, QueueOrder order, List<FileListing.File> before) {
    /** The operator names files in full, and no name is the last part of another. */
    boolean names(String channel, String name) {
      return order.channel().equals(channel) && order.patterns().contains(name);
    }
  }

  private final World world;
  private final DataCentre server;
  private final TurnChecker turns;
  private final List<Given> orders = new ArrayList<>();
  private final List<Given> underWay = new ArrayList<>();

  /** For each channel, how many orders had been given when the last {@code resume} ended. */
  private final Map<String, Integer> resumedAt = new HashMap<>();

  /** For each channel that must be paused, how many of its files have a number. */
  private final Map<String, Long> paused = new HashMap<>();

  /** How often each file has been seen listed as withdrawn. */
  private final Map<Product.Key, Long> withdrawn = new HashMap<>();

  QueueChecker(World world, Plan plan, DataCentre server) {
    this.world = world;
    this.server = server;
    turns = new TurnChecker(world, plan, this);
  }

  /** How many orders of this kind have named the file, whether or not they were carried out. */
  long timesOrdered(Action action, Product.Key file) {
    return orders.stream()
        .filter(given -> given.order.action() == action && given.names(file.channel(), file.name()))
        .count();
  }

  Given given(QueueOrder order) throws IOException {
    List<FileListing.File> listing = server.listing();
    check(listing);
    Given given = new Given(orders.size(), order, of(order.channel(), listing).toList());
    orders.add(given);
    underWay.add(given);
    if (order.action() == Action.RESUME) {
      paused.remove(order.channel());
    }
    return given;
  }

  /** {@code outcome} is null if there was no answer, which promises nothing. */
  void ended(Given given, @Nullable Outcome outcome) throws IOException {
    underWay.remove(given);
    String channel = given.order.channel();
    if (given.order.action() == Action.RESUME) {
      resumedAt.put(channel, orders.size());
    }
    if (outcome == null || server.wentBack()) {
      return;
    }
    List<FileListing.File> listing = server.listing();
    List<FileListing.File> now = of(channel, listing).toList();
    switch (given.order.action()) {
      case PAUSE -> {
        if (!overlapsResume(given)) {
          paused.putIfAbsent(channel, numbered(now.stream()));
        }
      }
      case WITHDRAW -> named(given).forEach(file -> checkWithdrawn(file, outcome, now));
      case EXPEDITE -> named(given).map(DataCentre::keyOf).forEach(turns::expedited);
      case RESEND -> checkResent(given, outcome, now);
      case RESUME -> {}
    }
    check(listing);
  }

  /** At any time. */
  void check(List<FileListing.File> listing) {
    if (server.wentBack()) {
      return;
    }
    paused.forEach(
        (channel, files) ->
            require(
                numbered(of(channel, listing)) == files, channel + " sends while it is paused"));
    Map<Product.Key, Long> now = new HashMap<>();
    listing.stream()
        .filter(file -> file.state().equals(FileListing.WITHDRAWN))
        .forEach(file -> now.merge(DataCentre.keyOf(file), 1L, Long::sum));
    now.keySet()
        .forEach(
            file ->
                require(timesOrdered(Action.WITHDRAW, file) > 0, file + " was withdrawn unasked"));
    withdrawn.forEach(
        (file, times) ->
            require(now.getOrDefault(file, 0L) >= times, file + " is no longer withdrawn"));
    withdrawn.putAll(now);
    turns.check(listing);
  }

  private boolean overlapsResume(Given pause) {
    String channel = pause.order.channel();
    return resumedAt.getOrDefault(channel, 0) > pause.serial
        || underWay.stream()
            .anyMatch(
                other ->
                    other.order.action() == Action.RESUME && other.order.channel().equals(channel));
  }

  /** A file that was queued has left the queue, and the answer admits it if that was too late. */
  private void checkWithdrawn(FileListing.File file, Outcome outcome, List<FileListing.File> now) {
    List<FileListing.File> versions =
        now.stream().filter(other -> other.name().equals(file.name())).toList();
    if (file.state().equals("queued") && versions.size() == 1) {
      String state = versions.get(0).state();
      require(
          List.of(FileListing.WITHDRAWN, "expired").contains(state)
              || (!state.equals("queued") && !outcome.complete()),
          file + " is " + state + ", and the answer was: " + outcome.message());
    }
  }

  /** Each name has a copy more, or a later version, unless the answer says why not. */
  private void checkResent(Given given, Outcome outcome, List<FileListing.File> now) {
    for (String name : given.order.patterns()) {
      List<FileListing.File> before =
          given.before.stream().filter(file -> file.name().equals(name)).toList();
      if (outcome.complete() && before.stream().allMatch(file -> file.state().equals("sent"))) {
        require(
            now.stream().filter(file -> file.name().equals(name)).count() > before.size(),
            name + " is not queued again, and the answer was: " + outcome.message());
      }
    }
  }

  private static Stream<FileListing.File> named(Given given) {
    return given.before.stream().filter(file -> given.names(file.channel(), file.name()));
  }

  private static Stream<FileListing.File> of(String channel, List<FileListing.File> listing) {
    return listing.stream()
        .filter(file -> file.channel().equals(channel))
        .filter(file -> !file.state().equals(FileListing.DUPLICATE));
  }

  private static long numbered(Stream<FileListing.File> files) {
    return files.filter(file -> file.file() != null).count();
  }

  private void require(boolean kept, String otherwise) {
    if (!kept) {
      world.fail("order not followed: " + otherwise);
    }
  }
}
