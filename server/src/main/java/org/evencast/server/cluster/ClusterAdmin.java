package org.evencast.server.cluster;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;
import org.evencast.common.db.DatabaseServer;
import org.evencast.common.db.Queries;
import org.evencast.common.db.ServerReader;
import org.evencast.common.host.Host;
import org.jspecify.annotations.Nullable;

/** What commands ask of a cluster. They need no node to be running, and wait for none. */
public final class ClusterAdmin implements AutoCloseable {
  private final Queries reader;
  private final ClusterDatabase database;

  public ClusterAdmin(Host host, DatabaseServer server, String serverName) {
    reader = new ServerReader(server);
    database = new ClusterDatabase(host, server, serverName, "");
    database.stopRetrying();
  }

  /** The nodes alone, without queues or warnings. */
  public ClusterView view() throws IOException {
    return new ClusterView(
        reader.read(sql -> NodeTable.list(sql, ServiceRow.read(sql))), List.of(), Map.of());
  }

  /**
   * Asks the sender to hand over.
   *
   * @param wanted null for any node that is fit
   * @return the node that is to send
   * @throws IOException with a message for the operator, if none can
   */
  public String askForHandover(@Nullable String wanted) throws IOException {
    ClusterView view = view();
    if (wanted != null && view.sender().equals(Optional.of(wanted))) {
      return wanted;
    }
    String heir =
        view.fitStandbys().stream()
            .filter(name -> wanted == null || name.equals(wanted))
            .findFirst()
            .orElseThrow(() -> new IOException(refusal(view, wanted)));
    try {
      return database.call(
          (sql, service) -> {
            service.heir = heir;
            return heir;
          });
    } catch (CancellationException e) {
      throw new IOException(e.getMessage(), e);
    }
  }

  @Override
  public void close() throws IOException {
    database.close();
    reader.close();
  }

  private static String refusal(ClusterView view, @Nullable String wanted) {
    return (wanted == null ? "No node" : "No node called " + wanted)
        + " could take over. The nodes: "
        + view.roles()
        + view.nodes().stream()
            .filter(node -> !node.trouble().isEmpty())
            .map(node -> ". " + node.name() + " says: " + node.trouble())
            .collect(Collectors.joining());
  }
}
