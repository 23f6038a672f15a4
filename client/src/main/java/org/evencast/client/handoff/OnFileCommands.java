package org.evencast.client.handoff;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import org.evencast.client.ledger.PathText;
import org.evencast.client.settings.CommandTarget;
import org.evencast.client.settings.Handling;
import org.evencast.client.staging.Mounts;
import org.evencast.common.host.Host;
import org.evencast.common.host.Worker;
import org.evencast.common.net.OutageException;
import org.evencast.common.threads.Supervisor;

/** Runs a subscription's on-file command, and kills one that is out of time. */
final class OnFileCommands implements Carrier {
  private final Host host;
  private final CommandTarget target;
  private final FileSystem files;
  private final Mounts mounts;
  private final Worker worker;

  // Guarded by this.
  private final List<Process> running = new ArrayList<>();
  private boolean closed;

  OnFileCommands(Host host, CommandTarget target, FileSystem files, Mounts mounts) {
    this.host = host;
    this.target = target;
    this.files = files;
    this.mounts = mounts;
    worker = host.newWorker("on-file", 1);
  }

  @Override
  public Worker worker() {
    return worker;
  }

  @Override
  public int concurrency() {
    return target.concurrency();
  }

  @Override
  public CompletableFuture<CarryResult> carry(OwedFile file) throws OutageException {
    DeliveredContent.requireMounted(mounts, PathText.toPath(files, file.path()));
    Process process = launch(file);
    CompletableFuture<CarryResult> result = new CompletableFuture<>();
    Worker.Timer timeout =
        worker.after(
            target.timeout(),
            () -> {
              if (process.isAlive()) {
                result.complete(CarryResult.failed("was killed after on-file-timeout"));
                kill(process);
              }
            });
    Supervisor.follow(
        process
            .onExit()
            .thenRun(
                () -> {
                  timeout.cancel();
                  forget(process);
                  int status = process.exitValue();
                  result.complete(
                      status == 0
                          ? CarryResult.DONE
                          : CarryResult.failed("exited with status " + status));
                }));
    return result;
  }

  @Override
  public synchronized void close() {
    closed = true;
    worker.close();
    List.copyOf(running).forEach(OnFileCommands::kill);
  }

  private Process launch(OwedFile file) throws OutageException {
    List<String> words =
        target.words().stream()
            .map(word -> Handling.FIELD.matcher(word).replaceAll(field -> fill(field, file)))
            .toList();
    try {
      return keep(host.launch(words));
    } catch (IOException e) {
      throw new OutageException(String.valueOf(e.getMessage()), e);
    }
  }

  private synchronized Process keep(Process process) {
    running.add(process);
    if (closed) {
      kill(process);
    }
    return process;
  }

  private synchronized void forget(Process process) {
    running.remove(process);
  }

  private static String fill(MatchResult field, OwedFile file) {
    return Matcher.quoteReplacement(
        switch (field.group(1)) {
          case "path" -> file.path();
          case "name" -> file.name();
          case "channel" -> file.channel();
          default -> Long.toString(file.size());
        });
  }

  private static void kill(Process process) {
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly();
    children.forEach(ProcessHandle::destroyForcibly);
  }
}
