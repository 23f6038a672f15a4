package org.evencast.cli.cluster;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.Optional;
import org.evencast.cli.process.ConfigOption;
import org.evencast.cli.process.DaemonKind;
import org.evencast.common.config.ConfigException;
import org.evencast.common.db.DatabaseServer;
import org.evencast.common.host.SystemHost;
import org.evencast.server.cluster.ClusterAdmin;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.Catalogue;

/** How commands reach the cluster that a configuration names. */
public final class Clusters {
  private Clusters() {}

  /** The queue and history of a server, be it alone or a cluster. */
  public static Catalogue catalogue(ServerConfig server) throws IOException {
    return server.cluster() == null
        ? Catalogue.open(server.state())
        : Catalogue.on(database(server));
  }

  /** A line that gives each node's role. Empty for a lone server. */
  public static Optional<String> roles(ServerConfig server) throws IOException {
    if (server.cluster() == null) {
      return Optional.empty();
    }
    try (ClusterAdmin cluster = admin(server)) {
      return Optional.of("The nodes: " + cluster.view().roles());
    }
  }

  static ServerConfig settings(ConfigOption config) {
    ServerConfig server =
        config.kind() == DaemonKind.SERVER ? ServerConfig.load(config.file()) : null;
    if (server == null || server.cluster() == null) {
      throw new ConfigException(config.file() + " is not a server's file with a [cluster] section");
    }
    return server;
  }

  static ClusterAdmin admin(ServerConfig server) throws IOException {
    return new ClusterAdmin(SystemHost.INSTANCE, database(server), requireNonNull(server.name()));
  }

  private static DatabaseServer database(ServerConfig server) throws IOException {
    return SystemHost.INSTANCE.services().database(requireNonNull(server.cluster()).database());
  }
}
