package org.evencast.bench.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.LabException;
import org.evencast.bench.lab.Trees;
import org.evencast.cli.demo.LocalMinio;

/** A database, a bucket, and the nodes that are one server on them. */
public final class Centre implements AutoCloseable {
  public static final String NAME = "name = 'centre'";

  /** The lab's hosts share /dev/shm, where a server keeps its witness. Real ones do not. */
  private static final String OWN_WITNESS =
      """
      mkdir -p -m 700 witness /dev/shm/evencast-root
      mount --bind witness /dev/shm/evencast-root
      exec "$@"
      """;

  final DatabaseHosts database;
  final BucketHost bucket;

  private final Lab lab;
  private final List<Daemon> nodes = new ArrayList<>();

  public Centre(Lab lab, boolean tls) {
    this.lab = lab;
    database = new DatabaseHosts(lab, tls);
    bucket = new BucketHost(lab, tls);
  }

  /** Starts the nodes a and b at once, each a server with {@link #NAME} among its settings. */
  public void startNodes(Function<Host, Daemon> server) {
    for (String name : List.of("a", "b")) {
      nodes.add(join(server.apply(lab.host(name))).through(OWN_WITNESS).launch());
    }
    nodes.forEach(Daemon::awaitReady);
  }

  /** Gives a server the settings that make it a node, named after its host. */
  Daemon join(Daemon server) {
    server
        .section(
            "[cluster]",
            "database = '" + database.url() + "'",
            "store = 's3://" + LocalMinio.BUCKET + "/evencast'",
            "endpoint = '" + bucket.minio.endpoint() + "'",
            "node = '" + server.host().name() + "'")
        .environment("PGPASSWORD", database.primary().password());
    bucket.minio.clientEnvironment().forEach(server::environment);
    return server;
  }

  public List<Daemon> nodes() {
    return List.copyOf(nodes);
  }

  /** Waits until exactly one node sends. All must be running. */
  public Daemon sender() {
    List<Daemon> sending = new ArrayList<>();
    lab.await(
        "one node to send",
        () -> {
          sending.clear();
          nodes.stream().filter(Centre::isSending).forEach(sending::add);
          return sending.size() == 1;
        });
    return sending.get(0);
  }

  public Daemon other(Daemon node) {
    return nodes.get(1 - nodes.indexOf(node));
  }

  public void awaitSending(Daemon node) {
    lab.await("node " + node.host().name() + " to send", () -> isSending(node));
  }

  void awaitHealth() {
    for (Daemon node : nodes) {
      try {
        lab.await("health", () -> node.get("/health").strip().equals("ok"));
      } catch (LabException e) {
        throw new LabException(node.host().name() + ": " + node.get("/health") + e.getMessage());
      }
    }
  }

  /** Leaves a dead node nothing but its configuration and empty inboxes. */
  static void loseDisk(Daemon node, String... channels) {
    Trees.empty(node.host().directory());
    Stream.of(channels).forEach(node::inbox);
  }

  static boolean isSending(Daemon node) {
    return node.metric("sending") == 1;
  }

  @Override
  public void close() {
    try (bucket;
        database) {
      nodes.forEach(node -> node.job().kill());
    }
  }
}
