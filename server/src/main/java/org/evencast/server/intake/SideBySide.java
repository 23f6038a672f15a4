package org.evencast.server.intake;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.evencast.common.threads.Supervisor;

/** Works on several tasks at once, on a shared pool, and hands on their results in their order. */
final class SideBySide {
  private final List<SerialExecutor> lines;
  private int next;
  private CompletableFuture<?> handedOn = CompletableFuture.completedFuture(true);

  SideBySide(Executor pool, int width) {
    lines = Stream.generate(() -> new SerialExecutor(pool)).limit(width).toList();
  }

  /** One thread at a time may call. */
  <T> void execute(Supplier<T> task, Consumer<T> then) {
    SerialExecutor line = lines.get(next);
    next = (next + 1) % lines.size();
    handedOn =
        handedOn.thenAcceptBoth(
            CompletableFuture.supplyAsync(task, line::execute),
            (earlier, result) -> then.accept(result));
    Supervisor.follow(handedOn);
  }

  /** Drops the waiting tasks. The result completes once none runs. */
  CompletableFuture<?> close() {
    return CompletableFuture.allOf(
        lines.stream().map(SerialExecutor::close).toArray(CompletableFuture<?>[]::new));
  }
}
