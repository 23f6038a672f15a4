package org.evencast.client.handoff;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import org.evencast.client.ledger.PathText;
import org.evencast.client.settings.Handling;
import org.evencast.client.settings.Subscription;
import org.evencast.client.staging.Mounts;
import org.evencast.common.db.Database;
import org.evencast.common.files.FileNames;
import org.evencast.common.host.Host;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Health;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs on-file commands. A row goes only once its command has ended, so a crash repeats it. */
final class OnFileCommands {
  private static final Logger LOG = LoggerFactory.getLogger(OnFileCommands.class);

  private record Call(long id, String channel, String name, String path, long size) {
    String field(MatchResult field) {
      return Matcher.quoteReplacement(
          switch (field.group(1)) {
            case "path" -> path;
            case "name" -> name;
            case "channel" -> channel;
            default -> Long.toString(size);
          });
    }
  }

  private record Running(String rule, Call call, Process process, long deadlineNs) {}

  private final Map<Long, Running> running = new HashMap<>();
  private final Host host;
  private final FileSystem files;
  private final Database database;
  private final Health health;
  private final Counters<HandoffCounter> counters;
  private final FailedFiles failed;
  private final Mounts mounts;
  private final Runnable wake;

  OnFileCommands(
      Host host,
      FileSystem files,
      Database database,
      Health health,
      Counters<HandoffCounter> counters,
      FailedFiles failed,
      Mounts mounts,
      Runnable wake) {
    this.host = host;
    this.files = files;
    this.failed = failed;
    this.mounts = mounts;
    this.database = database;
    this.health = health;
    this.counters = counters;
    this.wake = wake;
  }

  /** Records the commands that have ended, and ends those that are out of time. */
  void reap() throws IOException {
    List<Long> ended = new ArrayList<>();
    for (Running run : running.values()) {
      if (!run.process.isAlive()) {
        int status = run.process.exitValue();
        if (status != 0) {
          fail(run.call, "exited with status " + status);
        } else {
          failed.remove(run.call.path);
        }
      } else if (host.clock().nanos() - run.deadlineNs > 0) {
        kill(run.process);
        fail(run.call, "was killed after on-file-timeout");
      } else {
        continue;
      }
      ended.add(run.call.id);
    }
    if (!ended.isEmpty()) {
      database.call(
          sql -> sql.batch("DELETE FROM commands WHERE id = ?", ended, id -> new Object[] {id}));
      ended.forEach(running::remove);
      counters.add(HandoffCounter.ON_FILE_RUNS, ended.size());
    }
  }

  /** Starts the subscription's oldest waiting commands, up to its concurrency. */
  void start(Subscription subscription) {
    Handling handling = subscription.handling();
    String rule = subscription.key();
    long free =
        handling.onFileConcurrency()
            - running.values().stream().filter(run -> run.rule.equals(rule)).count();
    if (free <= 0) {
      return;
    }
    List<Call> calls =
        database.call(
            sql ->
                sql.query(
                    "SELECT id, channel, name, path, size FROM commands WHERE rule = ?"
                        + " ORDER BY id LIMIT ?",
                    r ->
                        new Call(
                            r.getLong(1),
                            r.getString(2),
                            r.getString(3),
                            r.getString(4),
                            r.getLong(5)),
                    rule,
                    handling.onFileConcurrency()));
    try {
      for (Call call : calls) {
        if (!running.containsKey(call.id) && free-- > 0) {
          mounts.require(PathText.toPath(files, call.path));
          long deadlineNs = host.clock().nanos() + handling.onFileTimeout().toNanos();
          running.put(call.id, new Running(rule, call, launch(handling, call), deadlineNs));
        }
      }
      health.clear(subject(rule));
    } catch (IOException e) {
      health.report(subject(rule), e.getMessage() + "; the files wait for it");
    }
  }

  /** The subscription has no command any more. */
  void drop(String rule) {
    database.call(sql -> sql.update("DELETE FROM commands WHERE rule = ?", rule));
    health.clear(subject(rule));
  }

  /** Ends what runs. Its rows stay, so the next start runs it again. */
  void close() {
    running.values().forEach(run -> kill(run.process));
    running.clear();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Only to wake the thread.
  private Process launch(Handling handling, Call call) throws IOException {
    List<String> words =
        handling.onFile().stream()
            .map(word -> Handling.FIELD.matcher(word).replaceAll(call::field))
            .toList();
    Process process = host.launch(words);
    process.onExit().thenRun(wake);
    return process;
  }

  /** Retention forgets the file, so it stays until somebody has seen to it. */
  private void fail(Call call, String how) throws IOException {
    database.call(sql -> sql.update("DELETE FROM kept WHERE id = ?", call.id));
    failed.add(call.path, how);
    counters.increment(HandoffCounter.ON_FILE_FAILURES);
    LOG.warn("The on-file command for {} {}", FileNames.printable(call.path), how);
  }

  private static void kill(Process process) {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
  }

  private static String subject(String rule) {
    return "on-file of " + rule;
  }
}
