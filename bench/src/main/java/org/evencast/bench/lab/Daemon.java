package org.evencast.bench.lab;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.evencast.probe.workload.Generator;
import org.evencast.probe.workload.WorkloadFile;
import org.jspecify.annotations.Nullable;

/**
 * An Evencast server, client or relay on a host. Its settings are lines of TOML; those left out get
 * values that fit the lab. It can be started again after it has stopped, with the same state.
 */
public final class Daemon {
  public static final String ANNOUNCE = "239.255.77.1:4700";

  /** The first channel is at {@code 239.255.78.1} and this port, the next at the next of each. */
  public static final int FIRST_PORT = 4701;

  private final Host host;
  private final String role;
  private final int httpPort;
  private final StringBuilder config = new StringBuilder();
  private final Map<String, String> environment = new HashMap<>();
  private int streams;
  private @Nullable Job job;
  private @Nullable String script;

  private Daemon(Host host, String role, int httpPort, String... settings) {
    this.host = host;
    this.role = role;
    this.httpPort = httpPort;
    String http = "http = '127.0.0.1:" + httpPort + "'";
    if (role.equals("relay")) {
      table("", settings, http);
    } else {
      table(
          "",
          settings,
          "state = '" + role + "-state'",
          "interface = 'eth0'",
          "announce = '" + ANNOUNCE + "'",
          http);
    }
  }

  /** A server, which needs at least a {@code rate} and a {@link #channel}. */
  public static Daemon server(Host host, String... settings) {
    return new Daemon(host, "server", 8470, settings);
  }

  /** A client. Unless told to {@link #subscribe}, it takes every channel. */
  public static Daemon client(Host host, String... settings) {
    return new Daemon(host, "client", 8471, settings);
  }

  /** A relay, for which only the HTTP port is set unasked. */
  public static Daemon relay(Host host, String... settings) {
    return new Daemon(host, "relay", 8473, settings);
  }

  public Daemon channel(String name, String... settings) {
    int n = streams++;
    inbox(name);
    return table(
        "[[channel]]",
        settings,
        "name = '" + name + "'",
        "address = '239.255.%d.%d:%d'".formatted(78 + n / 250, 1 + n % 250, FIRST_PORT + n),
        "inbox = 'outgoing/" + name + "'");
  }

  public Daemon subscribe(String pattern, String... settings) {
    streams++;
    return table(
        "[[subscribe]]",
        settings,
        "channel = '" + pattern + "'",
        "directory = 'incoming/{channel}'");
  }

  /** Appends any other table, such as {@code section("[limits]", "staging = '1 GB'")}. */
  public Daemon section(String header, String... settings) {
    return table(header, settings);
  }

  /** Sets a variable for later starts, such as {@code JAVA_OPTS}. */
  public Daemon environment(String name, String value) {
    environment.put(name, value);
    return this;
  }

  /** Starts it by a script that ends in {@code exec "$@"}. What that mounts is its alone. */
  public Daemon through(String script) {
    this.script = script;
    return this;
  }

  /** Starts it and waits until it is ready. */
  public Daemon start() {
    return launch().awaitReady();
  }

  /** Starts it without waiting, so that several can start at once. */
  public Daemon launch() {
    Path file = writeConfig();
    job =
        script == null
            ? host.evencast(environment, role, "-c", file)
            : host.start(
                environment, "sh", "-ec", script, "sh", host.lab().launcher(), role, "-c", file);
    return this;
  }

  public Daemon awaitReady() {
    job().awaitLine("\\bready\\b");
    return this;
  }

  /** Writes the configuration as it now stands, and returns its path. */
  public Path writeConfig() {
    if (streams == 0 && role.equals("client")) {
      subscribe("*");
    }
    return attempt(() -> Files.writeString(host.directory().resolve(role + ".toml"), config));
  }

  /** The process of its latest start: to read its log, measure, stop or kill it. */
  public Job job() {
    if (job == null) {
      throw new LabException("the " + role + " on " + host.name() + " was never started");
    }
    return job;
  }

  /** Stops it, and frees the space of all its host's files. */
  public void remove() {
    job().stop();
    Trees.empty(host.directory());
  }

  public Host host() {
    return host;
  }

  public Path state() {
    return host.directory(role + "-state");
  }

  public Path inbox(String channel) {
    return host.directory("outgoing/" + channel);
  }

  public Path incoming(String channel) {
    return host.directory("incoming/" + channel);
  }

  /** Generates these files in a channel's inbox, and returns them. */
  public List<WorkloadFile> submit(String channel, List<WorkloadFile> files) {
    Path inbox = inbox(channel);
    files.forEach(file -> attempt(() -> Generator.place(file, inbox)));
    return files;
  }

  /** Starts a command such as {@code files --json} with this daemon's configuration. */
  public Job command(String name, Object... arguments) {
    List<Object> words = new ArrayList<>(List.of(name.split(" ", -1)));
    words.addAll(List.of("-c", role + ".toml"));
    words.addAll(List.of(arguments));
    return host.evencast(commandEnvironment(), words.toArray());
  }

  /** A page of its HTTP port, such as {@code /health}. */
  public String get(String path) {
    return host.get("http://127.0.0.1:" + httpPort + path);
  }

  /**
   * The sum of a metric's series, of those that hold each of the given texts, such as {@code
   * channel="data"}. The name lacks the {@code evencast_server_} or {@code evencast_client_}.
   */
  public double metric(String name, String... labels) {
    String page = get("/metrics");
    String full = "evencast_" + role + "_" + name;
    return page.lines()
        .filter(line -> line.startsWith(full + " ") || line.startsWith(full + "{"))
        .filter(line -> Stream.of(labels).allMatch(line::contains))
        .mapToDouble(line -> Double.parseDouble(line.substring(line.lastIndexOf(' ') + 1)))
        .reduce(Double::sum)
        .orElseThrow(() -> new LabException("no " + full + List.of(labels) + " in:\n" + page));
  }

  /** A command needs the daemon's credentials, but not its heap size or agents. */
  private Map<String, String> commandEnvironment() {
    Map<String, String> variables = new HashMap<>(environment);
    variables.keySet().removeIf(name -> !name.startsWith("AWS_") && !name.startsWith("PG"));
    return variables;
  }

  private Daemon table(String header, String[] settings, String... defaults) {
    List<String> lines = Stream.of(settings).flatMap(String::lines).toList();
    config.append(header).append('\n');
    Stream.concat(
            Stream.of(defaults)
                .filter(usual -> lines.stream().noneMatch(line -> key(line).equals(key(usual)))),
            lines.stream())
        .forEach(line -> config.append(line).append('\n'));
    return this;
  }

  private static String key(String line) {
    return line.split("=", 2)[0].strip();
  }
}
