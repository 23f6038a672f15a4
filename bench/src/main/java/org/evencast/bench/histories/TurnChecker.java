package org.evencast.bench.histories;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.evencast.bench.simhost.World;
import org.evencast.server.orders.QueueOrder.Action;
import org.evencast.server.store.FileListing;

/** Files that wait together are numbered in their channel's {@code order}, the expedited first. */
final class TurnChecker {
  /** Files below this size share a lane, whether or not they are compressed. */
  private static final long SMALL_BYTES = 1_000_000;

  /** The files that were in one channel's queue at one moment, and those expedited by then. */
  private record Backlog(Plan.Channel channel, List<Product.Key> files, Set<Product.Key> ahead) {}

  private final World world;
  private final Plan plan;
  private final QueueChecker orders;
  private final Set<Product.Key> expedited = new HashSet<>();
  private final List<Backlog> backlogs = new ArrayList<>();

  TurnChecker(World world, Plan plan, QueueChecker orders) {
    this.world = world;
    this.plan = plan;
    this.orders = orders;
  }

  /** An order to expedite it was given while it was listed, and has been answered. */
  void expedited(Product.Key file) {
    expedited.add(file);
  }

  /** Notes what waits now, and judges each backlog that has gone. */
  void check(List<FileListing.File> listing) {
    Map<Product.Key, List<FileListing.File>> copies =
        listing.stream()
            .filter(file -> !file.state().equals(FileListing.DUPLICATE))
            .collect(groupingBy(DataCentre::keyOf));
    for (Backlog backlog : List.copyOf(backlogs)) {
      List<List<FileListing.File>> files =
          backlog.files.stream().map(file -> copies.getOrDefault(file, List.of())).toList();
      if (files.stream().flatMap(List::stream).noneMatch(TurnChecker::isQueued)) {
        backlogs.remove(backlog);
        judge(
            backlog,
            files.stream().filter(TurnChecker::wasSentOnce).map(only -> only.get(0)).toList(),
            listing);
      }
    }
    for (Plan.Channel channel : plan.channels()) {
      List<Product.Key> waiting =
          listing.stream()
              .filter(file -> file.channel().equals(channel.name()) && isQueued(file))
              .filter(file -> file.size() < SMALL_BYTES || channel.order().equals("queued"))
              .map(DataCentre::keyOf)
              .toList();
      Backlog backlog = new Backlog(channel, waiting, Set.copyOf(expedited));
      if (waiting.size() > 1 && !backlogs.contains(backlog)) {
        backlogs.add(backlog);
      }
    }
  }

  private void judge(Backlog backlog, List<FileListing.File> sent, List<FileListing.File> listing) {
    // An expedited file takes its bundle along, and the others stay in front if it is withdrawn.
    Set<Long> disturbed = new HashSet<>();
    boolean traceable = true;
    for (FileListing.File file : listing) {
      if (file.channel().equals(backlog.channel.name())
          && orders.timesOrdered(Action.EXPEDITE, DataCentre.keyOf(file)) > 0) {
        disturbed.add(file.object());
        traceable &= !file.state().equals(FileListing.WITHDRAWN);
      }
    }
    for (FileListing.File first : traceable ? sent : List.<FileListing.File>of()) {
      for (FileListing.File later : sent) {
        if (requireNonNull(first.object()) < requireNonNull(later.object())
            && !disturbed.contains(first.object())
            && isBefore(later, first, backlog)) {
          world.fail("out of turn: " + first + " went before " + later);
        }
      }
    }
  }

  private boolean isBefore(FileListing.File one, FileListing.File other, Backlog backlog) {
    if (backlog.ahead.contains(DataCentre.keyOf(one))) {
      return true;
    }
    // The listing corrects the times that a wrong clock gave, and the queue goes by the wrong ones.
    return !plan.faults().contains(Fault.WRONG_CLOCK)
        && (backlog.channel.order().equals("newest")
            ? one.queued().isAfter(other.queued())
            : one.queued().isBefore(other.queued()));
  }

  private static boolean wasSentOnce(List<FileListing.File> copies) {
    return copies.size() == 1 && List.of("sending", "sent").contains(copies.get(0).state());
  }

  private static boolean isQueued(FileListing.File file) {
    return file.state().equals("queued");
  }
}
