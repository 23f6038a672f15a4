package org.evencast.bench.histories;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.evencast.bench.simhost.Machine;
import org.evencast.bench.simhost.World;
import org.evencast.common.files.Durability;

/** The program at a station that uses the files. */
final class FileUser {
  private final World world;
  private final Dice dice;
  private final Machine machine;
  private final Plan.Use use;
  private final Queue<String> waiting = new ArrayDeque<>();
  private final Set<Product.Key> decoded = new HashSet<>();
  private final Set<Product.Key> failed = new HashSet<>();

  /** Until then the command exits with an error. */
  long failsUntilNs;

  /** A station that goes back to a backup may run the command for a file that has rightly gone. */
  boolean mayBeGone;

  FileUser(World world, Dice dice, Machine machine, Plan.Use use) {
    this.world = world;
    this.dice = dice;
    this.machine = machine;
    this.use = use;
    machine.install(this::decode);
    // It may be quicker than the daemon's next step.
    machine.betweenDiskCalls(
        () -> {
          if (!waiting.isEmpty() && dice.chance(0.1)) {
            world.attempt(this::take);
          }
        });
  }

  void appeared(String path) {
    if (use == Plan.Use.TAKEN) {
      waiting.add(path);
      world.after(dice.millis(1, 1000), this::take);
    }
  }

  /** Whether the on-file command has run to its end for this file. */
  boolean hasDecoded(Product.Key file) {
    return decoded.contains(file);
  }

  boolean hasFailed(Product.Key file) {
    return failed.contains(file);
  }

  /**
   * It flushes the directory, since it would otherwise find the file there again after a power cut.
   */
  private void take() throws IOException {
    String next = waiting.poll();
    if (next != null && Files.deleteIfExists(machine.files.getPath(next))) {
      Durability.flushDirectory(machine.files.getPath(next).resolveSibling("."));
    }
  }

  private CompletableFuture<Integer> decode(List<String> words) {
    CompletableFuture<Integer> status = new CompletableFuture<>();
    if (!mayBeGone
        && Files.notExists(machine.files.getPath(words.get(4)))
        && !decoded.contains(keyOf(words))) {
      world.fail(
          "not handed on: " + words.get(4) + " has gone before its command at " + machine.name);
    }
    world.after(
        dice.millis(1, 100),
        () -> {
          boolean works = world.events.now() >= failsUntilNs;
          if (status.complete(works ? 0 : 1)) {
            (works ? decoded : failed).add(keyOf(words));
          }
        });
    return status;
  }

  private static Product.Key keyOf(List<String> words) {
    return new Product.Key(words.get(1), words.get(2), Long.parseLong(words.get(3)));
  }
}
