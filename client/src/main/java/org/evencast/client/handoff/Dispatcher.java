package org.evencast.client.handoff;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.evencast.client.handoff.TargetRegistry.Registered;
import org.evencast.client.settings.BrokerTarget;
import org.evencast.client.settings.BucketTarget;
import org.evencast.client.settings.CommandTarget;
import org.evencast.client.settings.HandoffTarget;
import org.evencast.client.settings.Subscription;
import org.evencast.client.staging.Mounts;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseException;
import org.evencast.common.host.Host;
import org.evencast.common.metrics.Counters;
import org.jspecify.annotations.Nullable;

/** Moves owed files between the outbox and each target's queue. Confined to the hand-off thread. */
final class Dispatcher {
  private final Host host;
  private final FileSystem files;
  private final Database database;
  private final Mounts mounts;
  private final TryRecorder recorder;
  private final Runnable wake;

  /** By the targets' ids. */
  private final Map<Long, TargetQueue> queues = new TreeMap<>();

  private Map<String, List<Registered>> byRule = Map.of();
  private @Nullable List<Subscription> subscriptions;

  Dispatcher(
      Host host,
      FileSystem files,
      Database database,
      Mounts mounts,
      Counters<HandoffCounter> counters,
      Runnable wake) {
    this.host = host;
    this.files = files;
    this.database = database;
    this.mounts = mounts;
    this.wake = wake;
    recorder = new TryRecorder(host.clock(), database, counters);
  }

  /** Whether its targets are those of these subscriptions. */
  boolean follows(List<Subscription> all) {
    return all.equals(subscriptions);
  }

  /** Starts, changes and retires targets. One whose settings are the same is not disturbed. */
  void follow(List<Subscription> all) throws IOException {
    if (follows(all)) {
      return;
    }
    byRule = TargetRegistry.update(database, all);
    Set<Long> gone = new TreeSet<>(queues.keySet());
    for (Registered wanted : byRule.values().stream().flatMap(List::stream).toList()) {
      gone.remove(wanted.id());
      TargetQueue queue =
          queues.computeIfAbsent(wanted.id(), id -> new TargetQueue(host.clock(), wake));
      if (!wanted.target().equals(queue.target())) {
        queue.assign(wanted.target(), newCarrier(wanted.target()));
      }
    }
    gone.forEach(id -> requireNonNull(queues.get(id)).retire());
    subscriptions = all;
  }

  /** The targets of the subscription with this key. */
  List<Registered> targetsOf(String rule) {
    return byRule.getOrDefault(rule, List.of());
  }

  /** Records what has ended, and gives out what is due. Returns whether any file has failed. */
  boolean step() {
    boolean failed =
        recorder.record(
            queues.values().stream().flatMap(queue -> queue.collect().stream()).toList());
    queues.values().removeIf(TargetQueue::isFinished);
    long nowMs = recorder.nowMs();
    queues.forEach(
        (id, queue) -> {
          if (queue.wantsFiles()) {
            queue.offer(database.call(sql -> new Outbox(sql).due(id, nowMs, TargetQueue.WINDOW)));
          }
        });
    return failed;
  }

  /** Lets a target that is down be tried at once. */
  void endPause(long target) {
    TargetQueue queue = queues.get(target);
    if (queue != null) {
      queue.endPause();
    }
  }

  /** How each target fares. One that was removed, and is owed nothing, is dropped here. */
  List<TargetStatus> review() {
    List<TargetStatus> all = new ArrayList<>();
    for (TargetRow row : database.call(TargetRow::all)) {
      TargetQueue queue = queues.get(row.id());
      if (queue != null && queue.target() != null) {
        if (row.waiting() == 0) {
          queue.forgetOutage();
        }
        all.add(row.status(false, queue.outage(), host.clock().millis()));
      } else if (row.isSettled()) {
        database.call(sql -> sql.update("DELETE FROM targets WHERE id = ?", row.id()));
      } else {
        all.add(row.status(true, null, host.clock().millis()));
      }
    }
    return all;
  }

  /** Breaks off what is under way. Its rows stay, so the next start tries it again. */
  void close() {
    List<TargetQueue.Ended> ended =
        queues.values().stream().flatMap(queue -> queue.close().stream()).toList();
    queues.clear();
    try {
      recorder.record(ended);
    } catch (DatabaseException e) {
      // The database has said why. These too are tried again.
    }
  }

  private Carrier newCarrier(HandoffTarget target) throws IOException {
    return switch (target.kind()) {
      case COMMAND -> new OnFileCommands(host, (CommandTarget) target, files, mounts);
      case UPLOAD -> new BucketUploads(host, (BucketTarget) target, files, mounts);
      case ANNOUNCEMENT -> new BrokerAnnouncements(host, (BrokerTarget) target, files, mounts);
    };
  }
}
