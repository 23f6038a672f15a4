package org.evencast.bench.simhost;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.evencast.common.net.Addresses;
import org.jspecify.annotations.Nullable;

/** What the machines of one run share. All chance in it comes from its seed. */
public final class World implements AutoCloseable {
  /** The true time at the start of every run. */
  static final Instant START = Instant.parse("2021-03-04T05:06:07.123456Z");

  public final Events events = new Events();
  public final SplittableRandom random;
  public final SimNetwork network = new SimNetwork(this);
  public final SimWeb web = new SimWeb(this);
  public final SimServices services = new SimServices();

  private final Path scratch;
  private final List<Machine> machines = new ArrayList<>();
  private final CRC32C trace = new CRC32C();
  private final Deque<String> log = new ArrayDeque<>();
  private final int logLines;
  private @Nullable SimProcess running;
  private @Nullable String failure;
  private int plannedActions;
  private Consumer<String> onNote = what -> {};

  /** It keeps the last {@code logLines} of what the daemons and the scenario say. */
  public World(long seed, int logLines) throws IOException {
    this.logLines = logLines;
    random = new SplittableRandom(seed);
    Path memory = Path.of("/dev/shm");
    scratch =
        Files.isWritable(memory)
            ? Files.createTempDirectory(memory, "evencast-sim")
            : Files.createTempDirectory("evencast-sim");
    DaemonLog.divertTo(this);
  }

  public Machine newMachine(String name) throws IOException {
    InetAddress address = Addresses.parseHost("198.51.100." + (machines.size() + 1));
    Machine machine =
        new Machine(this, name, address, Files.createDirectory(scratch.resolve(name)));
    machines.add(machine);
    return machine;
  }

  /** Plans something that a person or another program does. */
  public void after(long delayNs, SimProcess.Task action) {
    plannedActions++;
    events.after(
        delayNs,
        () -> {
          plannedActions--;
          attempt(action);
        });
  }

  /** How many of those are still to come. */
  public int plannedActions() {
    return plannedActions;
  }

  /** Runs an action from outside the daemons. Whatever it throws is a failure. */
  public void attempt(SimProcess.Task action) {
    try {
      action.run();
    } catch (IOException | RuntimeException e) {
      fail("exception", e);
    }
  }

  void fail(String what, Throwable cause) {
    StringWriter stack = new StringWriter();
    cause.printStackTrace(new PrintWriter(stack));
    fail(what + ": " + stack);
  }

  public boolean happens(double probability) {
    return probability > 0 && random.nextDouble() < probability;
  }

  public void onNote(Consumer<String> listener) {
    onNote = listener;
  }

  public void note(String what) {
    log.add(String.format(Locale.ROOT, "%10.6f %s", events.now() / 1e9, what));
    if (log.size() > logLines) {
      log.remove();
    }
    onNote.accept(what);
  }

  /** Records a broken promise. It does not throw, since a daemon on the stack might catch that. */
  public void fail(String what) {
    if (failure == null) {
      failure = what;
      note("FAILED: " + what);
    }
  }

  /** The first promise that was broken. */
  public Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  public List<String> log() {
    return List.copyOf(log);
  }

  /** A checksum of the time of every task, disk call and packet so far. */
  public long trace() {
    return trace.getValue();
  }

  @Override
  public void close() throws IOException {
    DaemonLog.restore();
    machines.forEach(Machine::kill);
    deleteTree(scratch);
  }

  void trace(long detail) {
    trace.update(Long.hashCode(events.now() * 31 + detail));
  }

  @Nullable SimProcess running() {
    return running;
  }

  /** Returns the process that was running before. */
  @Nullable SimProcess switchTo(@Nullable SimProcess process) {
    SimProcess before = running;
    running = process;
    return before;
  }

  static void deleteTree(Path top) throws IOException {
    try (Stream<Path> paths = Files.walk(top)) {
      for (Path path : paths.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(path);
      }
    }
  }
}
