package org.evencast.cli.e2e;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.evencast.client.daemon.Client;
import org.evencast.client.daemon.ClientOptions;
import org.evencast.client.ledger.LedgerReader;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.host.SystemHost;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.daemon.Server;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.ContentDirectory;

/**
 * The settings and directories of one daemon, which may be started many times. Settings are lines
 * of TOML, each of which replaces the testbed's own for its key.
 */
final class Node {
  private final Testbed bed;
  private final String role;
  private final String name;
  private final List<String> head = new ArrayList<>();
  private final List<String> tables = new ArrayList<>();

  Node(Testbed bed, String role, String name, String[] settings, String... defaults) {
    this.bed = bed;
    this.role = role;
    this.name = name;
    String[] usual = {
      "name = '" + name + "'",
      "state = 'state'",
      "interface = 'lo'",
      "http = '127.0.0.1:0'",
      "announce = '" + bed.announce() + "'"
    };
    head.addAll(merge(usual, defaults, settings));
  }

  Node channel(String channel, String... settings) {
    String[] usual = {
      "name = '" + channel + "'",
      "address = '" + bed.newGroup() + "'",
      "inbox = 'outgoing/" + channel + "'"
    };
    return table("[[channel]]", merge(usual, settings).toArray(String[]::new));
  }

  Node subscribe(String pattern, String... settings) {
    String[] usual = {"channel = '" + pattern + "'", "directory = 'incoming/{channel}'"};
    return table("[[subscribe]]", merge(usual, settings).toArray(String[]::new));
  }

  Node table(String header, String... settings) {
    tables.add(header);
    tables.addAll(List.of(settings));
    return this;
  }

  /** Replaces one of its settings. */
  Node set(String line) {
    List<String> merged = merge(head.toArray(String[]::new), new String[] {line});
    head.clear();
    head.addAll(merged);
    return this;
  }

  /** Forgets its channels, subscriptions and other tables. */
  Node withoutTables() {
    tables.clear();
    return this;
  }

  /** Writes the configuration as it now stands. */
  Path config() throws IOException {
    if (role.equals("client") && !tables.contains("[[subscribe]]")) {
      subscribe("*");
    }
    return Files.write(
        directory("").resolve(role + ".toml"),
        Stream.concat(head.stream(), tables.stream()).toList());
  }

  Server startServer() throws IOException {
    return bed.keep(Server.start(SystemHost.INSTANCE, ServerConfig.load(config())));
  }

  Client startClient() throws IOException {
    return startClient(new ClientOptions());
  }

  /** Starts it in this process, and waits until it is ready. */
  Client startClient(ClientOptions options) throws IOException {
    return bed.keep(Client.start(SystemHost.INSTANCE, ClientSettings.load(config()), options))
        .ready()
        .join();
  }

  /** Starts it as a child process, and does not wait. */
  Child spawn(String... jvmOptions) throws IOException {
    return spawn(Release.CURRENT, jvmOptions);
  }

  Child spawn(Release release, String... jvmOptions) throws IOException {
    return bed.evencast(
        release, Stream.concat(Stream.of(jvmOptions), Stream.of(role, "-c", config())).toList());
  }

  /** Generates the files in an inbox, and returns them. */
  List<WorkloadFile> submit(String channel, List<WorkloadFile> files) throws IOException {
    for (WorkloadFile file : files) {
      Draft.write(file, inbox(channel)).release();
    }
    return files;
  }

  Path inbox(String channel) throws IOException {
    return directory("outgoing/" + channel);
  }

  Path incoming(String channel) throws IOException {
    return directory("incoming/" + channel);
  }

  Path directory(String child) throws IOException {
    return bed.directory(name + "/" + child);
  }

  /** Copies its state directory aside. */
  void backUp() throws IOException {
    Testbed.copy(directory("state"), directory("").resolve("backup"));
  }

  /** Puts the copy back. */
  void restore() throws IOException {
    ContentDirectory.deleteTree(directory("state"));
    Testbed.copy(directory("backup"), directory("").resolve("state"));
  }

  /** A client's ledger as it now stands. */
  List<LedgerRow> ledger() throws IOException {
    List<LedgerRow> rows = new ArrayList<>();
    try (LedgerReader reader = LedgerReader.open(directory("state"))) {
      reader.forEach((stream, row) -> rows.add(row));
    }
    return rows;
  }

  private static List<String> merge(String[]... layers) {
    Map<String, String> byKey = new LinkedHashMap<>();
    Stream.of(layers)
        .flatMap(Stream::of)
        .forEach(line -> byKey.put(line.split("=", 2)[0].strip(), line));
    return List.copyOf(byKey.values());
  }
}
