package org.evencast.cli.cluster;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.concurrent.Callable;
import org.evencast.cli.process.ConfigOption;
import org.evencast.common.host.SystemHost;
import org.evencast.common.status.Wording;
import org.evencast.server.move.StateMove;
import org.evencast.server.settings.ServerConfig;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Moves a lone server's state into a cluster, or back. */
@Command(
    name = "move-state",
    description = {
      "Moves a lone server's queues, files, history, streams and keys into a cluster, or back.",
      "Stop the server, or every node, first. Both ways take a file with the [cluster] section."
    },
    footer = {
      "",
      "Examples:",
      "  evencast move-state -c server.toml --to cluster",
      "  evencast move-state -c server.toml --to alone"
    })
public final class MoveStateCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;

  @Mixin private ConfigOption config;

  @Option(
      names = "--to",
      required = true,
      paramLabel = "cluster|alone",
      description = "Where the state goes.")
  private String to;

  @Override
  public Integer call() throws IOException {
    boolean intoCluster = to.equals("cluster");
    if (!intoCluster && !to.equals("alone")) {
      throw new ParameterException(spec.commandLine(), "--to takes cluster or alone");
    }
    ServerConfig server = Clusters.settings(config);
    StateMove.Result moved = StateMove.run(SystemHost.INSTANCE, server, intoCluster);
    PrintWriter out = spec.commandLine().getOut();
    out.printf(
        "Moved %s, with %s queued or retained (%s).%n",
        Wording.count(moved.channels(), "channel"),
        Wording.count(moved.files(), "file"),
        Wording.size(moved.bytes()));
    if (moved.unreadable() > 0) {
      out.printf(
          "The content of %s was already gone.%n", Wording.count(moved.unreadable(), "file"));
    }
    if (!moved.newStreams().isEmpty()) {
      out.printf(
          "These go on in a new stream, as after a restore: %s.%n",
          String.join(", ", moved.newStreams()));
    }
    out.println(
        intoCluster
            ? "Start the nodes. Once they send, you may remove "
                + server.state().resolve(StateMove.MOVED)
            : "Take [cluster] out of the file and start the server. Once it sends, you may drop the database and empty the bucket.");
    out.flush();
    return 0;
  }
}
