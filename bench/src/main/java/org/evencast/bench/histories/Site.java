package org.evencast.bench.histories;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.evencast.bench.simdisk.Backup;
import org.evencast.bench.simhost.Machine;
import org.evencast.bench.simhost.SimProcess;
import org.evencast.bench.simhost.World;
import org.evencast.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/** A machine with a daemon, which is started again whenever it ends, as systemd would. */
abstract class Site<D extends AutoCloseable> {
  static final String STATE = "/var/state";

  final World world;
  final Dice dice;
  final Machine machine;

  private @Nullable SimProcess process;
  private @Nullable D daemon;
  private SimProcess.Task whileDown = () -> {};
  private boolean cutsPowerAfterStart;
  private long startedNs = -1;
  private long pausedUntilNs;
  private long clockSteadyFromNs;

  Site(World world, Dice dice, String name) throws IOException {
    this.world = world;
    this.dice = dice;
    machine = world.newMachine(name);
    machine.path.delayNs = dice.millis(1, 150);
    Files.createDirectory(machine.files.getPath("/var"));
    Files.createDirectory(machine.files.getPath("/etc"));
  }

  /** Reads the configuration, and starts the daemon. */
  abstract D launch(SimProcess host) throws IOException;

  /** Changes the configuration, and has the daemon read it. */
  abstract void reload() throws IOException;

  abstract List<String> problems(D running);

  /** Comes after each power cut, before the daemon starts. */
  abstract void afterPowerCut() throws IOException;

  /** As with systemd's time-sync.target, no daemon starts just after its clock has been set. */
  final void setClockError(Duration error) {
    machine.setClockError(error);
    clockSteadyFromNs = world.events.now() + Dice.SECOND;
  }

  final void start() {
    if (world.events.now() < clockSteadyFromNs) {
      world.after(Dice.SECOND, this::start);
      return;
    }
    SimProcess started = machine.newProcess(() -> world.attempt(this::ended));
    process = started;
    startedNs = world.events.now();
    pausedUntilNs = 0;
    world.note(machine.name + " starts");
    try {
      started.run(() -> daemon = launch(started));
    } catch (IOException | ConfigException e) {
      world.note(machine.name + " cannot start: " + e.getMessage());
      started.kill();
    }
    if (cutsPowerAfterStart) {
      cutsPowerAfterStart = false;
      kill(this::cutPower);
    }
  }

  /** Whether the daemon runs, and would answer. */
  final boolean isUp() {
    return daemon != null && world.events.now() >= pausedUntilNs;
  }

  /** Whether it has been started, and has not been up for this long since. */
  final boolean isUnsettled(long nanos) {
    return startedNs >= 0 && (!isUp() || world.events.now() < startedNs + nanos);
  }

  /** Calls the daemon as its main thread would, unless it is down. */
  final void call(Call<D> call) throws IOException {
    D running = daemon;
    SimProcess host = process;
    if (isUp() && running != null && host != null) {
      host.run(() -> call.make(running, host));
    }
  }

  /** A call to a daemon. */
  interface Call<D> {
    void make(D daemon, SimProcess host) throws IOException;
  }

  /** Why it is not healthy; empty if it is. */
  final List<String> problems() throws IOException {
    List<String> problems = new ArrayList<>(isUp() ? List.of() : List.of("it is down"));
    call((running, host) -> problems.addAll(problems(running)));
    return problems;
  }

  /** Kills the daemon in the middle of its next piece of work, or in a while if it has none. */
  final void kill(SimProcess.Task then) {
    kill(victim -> victim.killAfter(dice.scaled(1, 60)), then);
  }

  private void kill(Consumer<SimProcess> aim, SimProcess.Task then) {
    SimProcess victim = process;
    if (victim != null) {
      whileDown = then;
      aim.accept(victim);
      world.after(dice.millis(20, 2000), victim::kill);
    }
  }

  final void cutPower() throws IOException {
    world.note(machine.name + " loses its power");
    machine.cutPower();
    afterPowerCut();
  }

  /** The next run finds changes that look durable and are not. */
  final void killThenCutPower() {
    kill(victim -> victim.killBeforeFlush(dice.between(1, 5)), () -> cutsPowerAfterStart = true);
  }

  final void restart() throws IOException {
    call(
        (running, host) -> {
          world.note(machine.name + " is stopped");
          stop(running);
          host.kill();
        });
  }

  abstract void stop(D running);

  final void pause(long untilNs) {
    if (process != null) {
      pausedUntilNs = untilNs;
      process.pause(untilNs);
    }
  }

  /** Takes a backup of the state now, and goes back to it later. */
  final void restoreLater(Runnable then) throws IOException {
    Path state = machine.files.getPath(STATE);
    if (Files.exists(state)) {
      Backup backup = new Backup(state);
      world.after(
          dice.millis(100, 8000),
          () ->
              kill(
                  () -> {
                    world.note(machine.name + " is restored");
                    backup.restore();
                    then.run();
                  }));
    }
  }

  private void ended() throws IOException {
    world.note(machine.name + " is down");
    daemon = null;
    process = null;
    SimProcess.Task task = whileDown;
    whileDown = () -> {};
    task.run();
    world.after(dice.chance(0.8) ? dice.millis(20, 2000) : dice.millis(2000, 15_000), this::start);
  }
}
