package org.evencast.server.daemon;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.evencast.common.files.FileNames;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Counters;
import org.evencast.common.threads.Supervisor;
import org.evencast.server.queue.ObjectRow;
import org.evencast.server.queue.ObjectStage;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.store.ChannelStore;
import org.evencast.wire.FileList;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells stations of a channel's objects that cannot be read, so that they stop waiting for them. It
 * does so again, less and less often, while they are asked for. Any thread may call.
 */
final class UnreadableReporter {
  private static final Logger LOG = LoggerFactory.getLogger(UnreadableReporter.class);

  private static final int REMEMBERED = 4096;
  private static final long FIRST_PAUSE_NS = Duration.ofSeconds(2).toNanos();
  private static final long LONGEST_PAUSE_NS = Duration.ofMinutes(1).toNanos();

  private record Told(long atNs, long pauseNs) {}

  private final HostClock clock;
  private final ChannelStore store;
  private final Counters<QueueCounter> counters;
  private final Consumer<List<FileList.Entry>> list;
  private final Map<Long, Told> told = new LinkedHashMap<>();

  UnreadableReporter(
      HostClock clock,
      ChannelStore store,
      Counters<QueueCounter> counters,
      Consumer<List<FileList.Entry>> list) {
    this.clock = clock;
    this.store = store;
    this.counters = counters;
    this.list = list;
  }

  void report(ObjectRow row) {
    boolean released =
        row.stage() == ObjectStage.RELEASED
            || row.bound().position().object() < store.releasedBelow().get();
    if (released || !isDue(row.object().id())) {
      return;
    }
    List<FileList.Entry> files = row.listed();
    list.accept(files.stream().map(FileList.Entry::asUnreadable).toList());
    // If a first pass is cut short, the LaneFeeder counts and logs its files.
    if (row.stage() != ObjectStage.SENDING && !row.unreadable()) {
      Supervisor.follow(store.markUnreadable(row.object().id()));
      counters.add(QueueCounter.FILES_UNREADABLE, files.size());
      for (FileList.Entry file : files) {
        LOG.error(
            "Channel {}: {} cannot be repaired or fetched, because it could not be read",
            store.stream().channel(),
            FileNames.printable(file.name()));
      }
    }
  }

  private synchronized boolean isDue(long id) {
    long nowNs = clock.nanos();
    Told last = told.get(id);
    if (last != null && nowNs - last.atNs < last.pauseNs) {
      return false;
    }
    told.put(
        id,
        new Told(
            nowNs, last == null ? FIRST_PAUSE_NS : Math.min(LONGEST_PAUSE_NS, 2 * last.pauseNs)));
    if (told.size() > REMEMBERED) {
      told.remove(told.keySet().iterator().next());
    }
    return true;
  }
}
