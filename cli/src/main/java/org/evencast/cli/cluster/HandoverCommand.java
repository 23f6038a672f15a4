package org.evencast.cli.cluster;

import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.evencast.cli.process.ConfigOption;
import org.evencast.server.cluster.ClusterAdmin;
import org.evencast.server.cluster.ClusterView;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Has another node of a cluster send. */
@Command(
    name = "handover",
    description = "Has another node of a cluster take over the sending, and waits until it has.",
    footerHeading = "%nExample:%n",
    footer = "  evencast handover -c server.toml --to b")
public final class HandoverCommand implements Callable<Integer> {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  @Spec private CommandSpec spec;

  @Mixin private ConfigOption config;

  @Option(
      names = "--to",
      paramLabel = "NODE",
      description = "The node that is to send; by default, any that can.")
  private @Nullable String to;

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (ClusterAdmin cluster = Clusters.admin(Clusters.settings(config))) {
      String heir = cluster.askForHandover(to);
      ClusterView view = cluster.view();
      for (long startNs = System.nanoTime();
          !view.sender().equals(Optional.of(heir));
          view = cluster.view()) {
        if (System.nanoTime() - startNs > PATIENCE.toNanos()) {
          throw new IOException(
              "Node " + heir + " has not taken over; see its log. The nodes: " + view.roles());
        }
        Thread.sleep(100);
      }
      spec.commandLine().getOut().printf("Node %s sends. The nodes: %s%n", heir, view.roles());
      return 0;
    }
  }
}
