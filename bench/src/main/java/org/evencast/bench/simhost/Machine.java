package org.evencast.bench.simhost;

import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import org.evencast.bench.simdisk.DiskUser;
import org.evencast.bench.simdisk.DiskView;
import org.evencast.bench.simdisk.SimDisk;
import org.jspecify.annotations.Nullable;

/** A computer with a disk, a clock and an address, which runs one daemon at a time. */
public final class Machine {
  public final String name;
  public final InetAddress address;
  public final SimDisk disk;

  /** The disk as producers, consumers and checkers see it. */
  public final DiskView files;

  /** The faults of its connection to all others. */
  public final SimNetwork.Path path = new SimNetwork.Path();

  final World world;
  Predicate<String> skipsFlush = flush -> false;

  private final Path sharedMemory;
  private Duration clockError = Duration.ZERO;
  private long diskHangsUntilNs;
  private Runnable betweenDiskCalls = () -> {};
  private Function<List<String>, CompletableFuture<Integer>> programs =
      words -> CompletableFuture.completedFuture(127);
  private @Nullable SimProcess process;

  Machine(World world, String name, InetAddress address, Path scratch) {
    this.world = world;
    this.name = name;
    this.address = address;
    sharedMemory = scratch.resolve("shm");
    disk = new SimDisk(this::timeOfDay, scratch);
    files = new DiskView(disk, DiskUser.OUTSIDER);
  }

  public Instant timeOfDay() {
    return World.START.plus(clockError).plusNanos(world.events.now());
  }

  public void setClockError(Duration error) {
    clockError = error;
  }

  /** Holds up every thread that uses the disk. */
  public void hangDisk(long untilNs) {
    diskHangsUntilNs = untilNs;
  }

  /**
   * Asks before each of a daemon's flushes whether to leave it out, given its {@link CallSite} or
   * its database.
   */
  public void beforeFlush(Predicate<String> skips) {
    skipsFlush = skips;
  }

  /** Lets other programs race with the daemon. */
  public void betweenDiskCalls(Runnable action) {
    betweenDiskCalls = action;
  }

  /** Says what a program that the daemon starts does, and when it exits with which status. */
  public void install(Function<List<String>, CompletableFuture<Integer>> programs) {
    this.programs = programs;
  }

  /** {@code onEnd} runs once the process is gone, and before anything else happens. */
  public SimProcess newProcess(Runnable onEnd) {
    kill();
    process = new SimProcess(this, onEnd);
    return process;
  }

  /** Call it when no process runs. */
  public void cutPower() throws IOException {
    disk.cutPower(world.random);
    if (Files.exists(sharedMemory)) {
      World.deleteTree(sharedMemory);
    }
  }

  void kill() {
    if (process != null) {
      process.vanish();
    }
  }

  Path sharedMemory() throws IOException {
    return Files.createDirectories(sharedMemory);
  }

  long diskHangsUntilNs() {
    return diskHangsUntilNs;
  }

  void letOthersRun() {
    betweenDiskCalls.run();
  }

  Process launch(List<String> words) {
    return new SimProgram(programs.apply(words));
  }
}
