package org.evencast.bench.lab;

import static org.evencast.bench.lab.LabException.attempt;

import com.sun.security.auth.module.UnixSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.evencast.common.units.Durations;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.Generator;
import org.evencast.probe.workload.WorkloadFile;

/**
 * Hosts on a bridge. Closing the lab ends its processes and removes its namespaces and files; the
 * logs stay in {@code bench/target/lab}.
 *
 * <pre>{@code
 * try (Lab lab = Lab.open()) {
 *   Host site = lab.host("site");
 *   site.eth0().lose(0.02);
 *   Daemon server = Daemon.server(lab.host("hub"), "rate = '50 Mb/s'").channel("data").start();
 *   Daemon client = Daemon.client(site).start();
 *   List<WorkloadFile> files = server.submit("data", StandardWorkload.first(100, 1));
 *   lab.awaitFiles(files, client.incoming("data"));
 * }
 * }</pre>
 */
public final class Lab implements AutoCloseable {
  /** How long a wait lasts unless it is given a limit; {@code EVENCAST_LAB_PATIENCE} sets it. */
  public static final Duration PATIENCE =
      Durations.parse(System.getenv().getOrDefault("EVENCAST_LAB_PATIENCE", "4 min"));

  private static final int CROWD = 20;
  private static final long SHORTEST_REST_NS = 20_000_000;
  private static final long LONGEST_REST_NS = 250_000_000;

  // A process of its own cleans up once its input ends, which it does however this JVM ends.
  private static final String JANITOR =
      """
      trap '' HUP INT TERM
      read -r _
      for path in /run/netns/"$1"-*; do
        [ -e "$path" ] || continue
        ip netns pids "${path##*/}" | xargs -r kill -KILL
        ip netns delete "${path##*/}"
      done
      rm -rf "$2" || { sleep 1; rm -rf "$2"; }
      """;

  /** Tests set this: most of their processes end before the optimising compiler has paid off. */
  private static final boolean QUICK_START = Boolean.getBoolean("evencast.lab.quick");

  private final Path directory;
  private final String id;
  private final Process janitor;
  private final List<Job> jobs = new CopyOnWriteArrayList<>();
  private final List<Network> networks = new ArrayList<>();
  private int hosts;

  private boolean quickCompiler = QUICK_START;

  private Lab(Path parent) {
    directory = attempt(() -> Files.createTempDirectory(parent, "evencast-").toAbsolutePath());
    id = directory.getFileName().toString();
    ProcessBuilder builder =
        new ProcessBuilder("setsid", "--wait", "sh", "-c", JANITOR, "sh", id, directory.toString())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    janitor = attempt(builder::start);
  }

  /** A lab with its files on tmpfs, or in the directory that {@code EVENCAST_LAB_DIR} names. */
  public static Lab open() {
    return open(Path.of(System.getenv().getOrDefault("EVENCAST_LAB_DIR", "/dev/shm")));
  }

  /** A lab with its files below this directory. */
  public static Lab open(Path parent) {
    if (new UnixSystem().getUid() != 0) {
      throw new LabException("the lab makes network namespaces, so it must run as root");
    }
    return new Lab(parent);
  }

  /** A new host, whose {@code eth0} is on the lab's first network. */
  public Host host(String name) {
    return host(name, network());
  }

  /** A new host, whose {@code eth0} is on this network. */
  public Host host(String name, Network network) {
    Host host = isolatedHost(name);
    host.connect(network).run("ip route add 224.0.0.0/4 dev eth0");
    return host;
  }

  /** A new virtual machine with an interface on each of these networks. It is switched off. */
  public VirtualMachine virtualMachine(String name, Network... attached) {
    return virtualMachine(name, VirtualMachine.Architecture.AMD64, attached);
  }

  public VirtualMachine virtualMachine(
      String name, VirtualMachine.Architecture architecture, Network... attached) {
    Host casing = isolatedHost(name);
    return new VirtualMachine(casing, hosts, architecture, List.of(attached));
  }

  /** The network that hosts are on unless told otherwise. */
  public Network network() {
    return networks.isEmpty() ? newNetwork() : networks.get(0);
  }

  /** One more bridge, which nothing links to the others. */
  public Network newNetwork() {
    Network network = new Network(isolatedHost("bridge" + networks.size()), networks.size());
    networks.add(network);
    return network;
  }

  /** A directory that lasts as long as the lab. It is made if need be. */
  public Path directory(String name) {
    return attempt(() -> Files.createDirectories(directory.resolve(name)));
  }

  /** The {@code evencast} command, as installed, for the code that this JVM runs. */
  public Path launcher() {
    return attempt(Installation::launcher);
  }

  /** Runs Evencast with the JVM options that users get, even in a test. */
  public void useFullCompiler() {
    quickCompiler = false;
  }

  /** For processes that end before the optimising compiler has paid off. */
  public void useQuickCompiler() {
    quickCompiler = true;
  }

  /**
   * Spares a small machine the optimising compilers of dozens of JVMs, which would take minutes.
   */
  public void expectClients(int count) {
    quickCompiler |= count > CROWD;
  }

  /** Waits for a condition. A failure shows the end of each job's log. */
  public void await(String what, BooleanSupplier condition) {
    await(what, PATIENCE, condition);
  }

  public void await(String what, Duration limit, BooleanSupplier condition) {
    long startNs = System.nanoTime();
    for (long askedNs = startNs; !condition.getAsBoolean(); askedNs = System.nanoTime()) {
      if (System.nanoTime() - startNs > limit.toNanos()) {
        throw new LabException(
            "waited %d s for %s%n%s"
                .formatted(
                    limit.toSeconds(),
                    what,
                    jobs.stream().map(Job::toString).collect(Collectors.joining("\n"))));
      }
      // A condition that starts a process must leave the CPU to those that it waits for.
      long restNs = Math.min(LONGEST_REST_NS, 5 * (System.nanoTime() - askedNs));
      pause(Duration.ofNanos(Math.max(SHORTEST_REST_NS, restNs)));
    }
  }

  /** Waits until generated files are all in a directory, then checks every byte. */
  public void awaitFiles(List<WorkloadFile> files, Path destination) {
    awaitArrival(files, destination, PATIENCE);
    for (WorkloadFile file : files) {
      Path path = destination.resolve(file.name());
      if (!attempt(() -> GeneratedContent.matches(file, path))) {
        throw new LabException(path + " is not what was sent");
      }
    }
  }

  /** Waits until the files are all there at their full size, cheaply enough to time it. */
  public void awaitArrival(List<WorkloadFile> files, Path destination, Duration limit) {
    Deque<WorkloadFile> absent = new ArrayDeque<>(files);
    await(
        files.size() + " files in " + destination,
        limit,
        () -> {
          while (!absent.isEmpty() && Trees.holds(destination, absent.getFirst())) {
            absent.removeFirst();
          }
          return absent.isEmpty();
        });
  }

  /** In a virtual machine the first write to a page is several times slower than later ones. */
  public void warmMemory(long bytes) {
    Path ballast = directory("ballast");
    attempt(() -> Generator.place(new WorkloadFile("ballast", bytes), ballast));
    Trees.empty(ballast);
  }

  /** Lets time pass: the length of an outage, say. To wait for an event, use {@link #await}. */
  public static void pause(Duration duration) {
    attempt(
        () -> {
          TimeUnit.NANOSECONDS.sleep(duration.toNanos());
          return duration;
        });
  }

  @Override
  public void close() {
    attempt(
        () -> {
          janitor.getOutputStream().close();
          return janitor.waitFor();
        });
  }

  synchronized Job start(String name, ProcessBuilder builder) {
    if (quickCompiler) {
      addJavaOptions(builder, "-XX:TieredStopAtLevel=1");
    }
    if (QUICK_START) {
      Path archive = attempt(Installation::classArchive);
      // A JVM that cannot use the archive runs without it.
      addJavaOptions(builder, "-Xlog:cds*=off -XX:SharedArchiveFile=" + archive);
      if (quickCompiler) {
        // Most of its code runs only while it starts.
        addJavaOptions(builder, "-XX:CompileThresholdScaling=5");
      }
    }
    Path logs = Installation.projectRoot().resolve("bench/target/lab").resolve(id);
    Path log = attempt(() -> Files.createDirectories(logs)).resolve(jobs.size() + "-" + name);
    Job job = new Job(this, builder, log);
    jobs.add(job);
    return job;
  }

  private static void addJavaOptions(ProcessBuilder builder, String options) {
    builder.environment().merge("JAVA_OPTS", options, (earlier, later) -> earlier + " " + later);
  }

  private Host isolatedHost(String name) {
    if (!name.matches("[A-Za-z0-9_-]+") || ++hosts > Network.MAX_HOSTS) {
      throw new LabException("cannot add host " + name + ": a bad name, or too many hosts");
    }
    return new Host(this, name, id + "-" + name, hosts);
  }
}
