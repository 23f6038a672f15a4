package org.evencast.bench.lab;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A network namespace with a directory of its own, in which its commands start. */
public final class Host {
  private final Lab lab;
  private final String name;
  private final String namespace;
  private final int number;
  private final Path directory;
  private final List<Nic> nics = new ArrayList<>();

  /** An idle process that keeps a mount namespace alive until the lab ends. */
  private @Nullable Job mountKeeper;

  Host(Lab lab, String name, String namespace, int number) {
    this.lab = lab;
    this.name = name;
    this.namespace = namespace;
    this.number = number;
    this.directory = lab.directory(name);
    output(new ProcessBuilder("ip", "netns", "add", namespace));
    run(
        """
        ip link set lo up
        sysctl -q net.ipv6.conf.default.accept_dad=0 net.ipv6.conf.default.keep_addr_on_down=1
        """);
  }

  public Lab lab() {
    return lab;
  }

  public String name() {
    return name;
  }

  /** The host's own directory. */
  public Path directory() {
    return directory;
  }

  /** A directory below the host's own. It is made if need be. */
  public Path directory(String child) {
    return lab.directory(name + "/" + child);
  }

  /**
   * Makes all later commands share one mount namespace, which nothing outside the host sees.
   * Otherwise each command has its own, and what it mounts ends with it.
   */
  public Host keepMounts() {
    if (mountKeeper == null) {
      Job keeper = start("sh", "-c", "echo open; exec sleep infinity");
      keeper.awaitLine("open");
      mountKeeper = keeper;
    }
    return this;
  }

  /** A path by which this JVM sees what the host does, among the mounts that it keeps. */
  public Path seen(String path) {
    Path absolute = directory.resolve(path);
    return mountKeeper == null
        ? absolute
        : Path.of("/proc/" + mountKeeper.pid() + "/root" + absolute);
  }

  public Nic eth0() {
    return nics.get(0);
  }

  /** Adds an interface: {@code eth1}, then {@code eth2}. */
  public Nic connect(Network network) {
    Nic nic = new Nic(this, network, "eth" + nics.size(), number);
    nics.add(nic);
    return nic;
  }

  /** Runs a short shell script to its end and returns what it printed. Any failure throws. */
  public String run(String script) {
    String limit = Long.toString(Lab.PATIENCE.toSeconds());
    return output(inside("timeout", limit, "sh", "-ec", script));
  }

  /** Starts a program. Each argument is given as its {@code toString()}. */
  public Job start(Object... command) {
    return start(Map.of(), command);
  }

  /** Starts a program with more environment variables. */
  public Job start(Map<String, String> environment, Object... command) {
    ProcessBuilder builder = inside(command);
    builder.environment().putAll(environment);
    return lab.start(name + "-" + Path.of(command[0].toString()).getFileName() + ".log", builder);
  }

  /** Starts a main class of this module. */
  public Job java(Class<?> main, Object... arguments) {
    Path java = Path.of(System.getProperty("java.home"), "bin", "java");
    List<Object> words = new ArrayList<>(List.of(java, "-XX:+UseSerialGC", main.getName()));
    words.addAll(Arrays.asList(arguments));
    return start(Map.of("CLASSPATH", System.getProperty("java.class.path")), words.toArray());
  }

  /** Starts the {@code evencast} command. */
  public Job evencast(Object... arguments) {
    return evencast(Map.of(), arguments);
  }

  public Job evencast(Map<String, String> environment, Object... arguments) {
    List<Object> command = new ArrayList<>(List.of(lab.launcher()));
    command.addAll(List.of(arguments));
    return start(environment, command.toArray());
  }

  /** The body of a URL as this host gets it, whatever the status. */
  public String get(String url) {
    return output(inside("curl", "-gsS", "--noproxy", "*", "--max-time", "60", url));
  }

  /** The words that, put before a command, run it on this host. */
  public List<String> commandPrefix() {
    return mountKeeper == null
        ? List.of("ip", "netns", "exec", namespace)
        : List.of("nsenter", "--net", "--mount", "--wd", "--target=" + mountKeeper.pid());
  }

  String namespace() {
    return namespace;
  }

  private ProcessBuilder inside(Object... command) {
    List<String> words = new ArrayList<>(commandPrefix());
    // A JVM cannot catch a signal that it inherits as ignored, as when the lab runs under nohup.
    words.addAll(List.of("env", "--default-signal=HUP"));
    Arrays.stream(command).map(Object::toString).forEach(words::add);
    ProcessBuilder builder = new ProcessBuilder(words).directory(directory.toFile());
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    return builder;
  }

  private String output(ProcessBuilder builder) {
    return attempt(
        () -> {
          Process process = builder.redirectErrorStream(true).start();
          process.getOutputStream().close();
          String output = new String(process.getInputStream().readAllBytes(), UTF_8);
          if (process.waitFor() != 0) {
            throw new LabException(String.join(" ", builder.command()) + " failed: " + output);
          }
          return output;
        });
  }
}
