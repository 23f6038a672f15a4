package org.evencast.server.daemon;

import java.util.List;
import java.util.Optional;
import org.evencast.common.metrics.Counters;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.settings.Destination;
import org.evencast.server.store.ObjectIds;
import org.evencast.wire.Announcement;
import org.evencast.wire.Statement;
import org.jspecify.annotations.Nullable;

/** Keeps the announced list of channels up to date. Thread-safe. */
final class Announcements {
  private final SendingRuntime runtime;
  private final String server;
  private final Destination destination;
  private final ObjectIds ids;
  private final Counters<ServerCounter> strays;
  private volatile LinkSockets.@Nullable Socket socket;
  private long revision;
  private List<Channel> channels = List.of();
  private List<Announcement.Channel> announced = List.of();

  Announcements(
      SendingRuntime runtime,
      ObjectIds ids,
      String server,
      Destination destination,
      Counters<ServerCounter> strays) {
    this.runtime = runtime;
    this.server = server;
    this.destination = destination;
    this.ids = ids;
    this.strays = strays;
  }

  /** Announces these channels from now on. Stations take the list for complete. */
  synchronized void set(List<Channel> all) {
    if (socket == null) {
      socket = runtime.loop.call(() -> runtime.sockets.open(runtime.link(), destination, strays));
    }
    channels = all;
    refresh();
  }

  /** Falls silent, and leaves the list to another node. */
  synchronized void withdraw() {
    runtime.loop.run(runtime.sockets.transmitter::stopAnnouncing);
    Optional.ofNullable(socket).ifPresent(open -> open.sender.close());
    socket = null;
    announced = List.of();
  }

  /** Follows a change of the address that source-specific channels are sent from. */
  synchronized void refresh() {
    List<Announcement.Channel> list = channels.stream().map(Channel::announced).toList();
    LinkSockets.Socket outlet = socket;
    if (outlet == null || list.equals(announced)) {
      return;
    }
    announced = list;
    // A revision must outrank those from a clock that was once ahead. Ids remember such a clock
    // only while files are stored, so the times of the channels' runs count too.
    long latestRunMs =
        channels.stream().mapToLong(channel -> channel.store.history().runMs()).max().orElse(0);
    revision = Math.max(Math.max(revision + 1, ids.next()), latestRunMs * 1000);
    List<byte[]> pages =
        Announcement.paginate(server, revision, list).stream()
            .map(page -> runtime.signer.sign(Statement.ANNOUNCEMENT, page.encode()))
            .toList();
    int overhead = runtime.link().overheadBytes(destination);
    runtime.loop.execute(
        () ->
            runtime.sockets.transmitter.announce(
                server, pages, outlet, overhead, runtime.clock.nanos()));
  }

  Optional<String> problem() {
    return Optional.ofNullable(socket).flatMap(open -> open.sender.problem());
  }
}
