package org.evencast.bench.routed;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.cluster.Centre;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.probe.flow.Flow;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * A cluster's sender changes while files flow, so that the routers must build trees from a new
 * source. The station at west can ask for repair. The one at east cannot, so whatever is sent
 * before its tree stands is lost.
 */
@Command(name = "settle", description = "A cluster's sender changes, and routers build a new tree.")
public final class SettleCase extends RoutedCase {
  /** A packet of this size holds part of a file. */
  private static final int DATA_FRAME_BYTES = 800;

  @Option(
      names = "--no-settle",
      description =
          "The control: the nodes' files do not set settle, so only source-specific channels wait.")
  boolean control;

  public SettleCase() {
    super(Routing.SPARSE, Routing.SOURCE_SPECIFIC);
  }

  @Override
  void run(Backbone backbone, Findings findings) {
    Routing routing = backbone.routing;
    try (Centre centre = new Centre(backbone.lab, false)) {
      centre.startNodes(host -> node(routing, Backbone.route(host, backbone.core)));
      List<Host> hosts = centre.nodes().stream().map(Daemon::host).toList();
      Daemon twoWay =
          RoutedDaemons.station(routing, backbone.host("two-way", backbone.west), hosts).launch();
      Daemon oneWay =
          RoutedDaemons.station(
                  routing, backbone.host("one-way", backbone.east), hosts, "nack = false")
              .launch();
      List<Daemon> stations = List.of(twoWay, oneWay);
      Trickle opening = new Trickle(centre.sender(), "opening");
      opening.awaitFlow(stations);
      opening.finish();
      Host listener = backbone.lab.host("listener");

      for (String event : List.of("handover", "kill")) {
        String what = routing + ", " + event;
        Daemon old = centre.sender();
        Daemon heir = centre.other(old);
        String filter =
            "udp dst port %d and src host %s"
                .formatted(RoutedDaemons.DATA_PORT, heir.host().eth0().ipv4());
        Capture sent = listener.eth0().capture(filter);
        List<Capture> arrived =
            stations.stream().map(station -> station.host().eth0().capture(filter)).toList();
        Trickle trickle = new Trickle(heir, event);
        trickle.awaitFlow(stations);
        // With a file on the air, the new sender has data to send at once.
        List<WorkloadFile> files =
            new ArrayList<>(heir.submit(Case.CHANNEL, List.of(new WorkloadFile(event, 2_000_000))));
        if (event.equals("kill")) {
          old.job().kill();
        } else {
          old.command("handover").awaitSuccess();
        }
        centre.awaitSending(heir);
        trickle.awaitFlow(stations);
        files.addAll(trickle.finish());
        RoutedDaemons.expectAll(what, files, List.of(twoWay), findings);
        Lab.pause(Duration.ofSeconds(2));
        findings.equal(
            what + ": files intact at one-way",
            Trees.intact(files, oneWay.incoming(Case.CHANNEL)),
            files.size());
        noteTree(what, sent.flow(), arrived.stream().map(Capture::flow).toList(), findings);
      }
    }
  }

  private Daemon node(Routing routing, Host host) {
    String wait = control ? "" : "settle = '1 s'";
    return RoutedDaemons.server(routing, host, Centre.NAME, RoutedDaemons.RATE, wait);
  }

  private static void noteTree(String what, Flow sent, List<Flow> arrived, Findings findings) {
    long startNs = sent.timeNs(0);
    long treeNs = arrived.stream().mapToLong(flow -> flow.timeNs(0)).max().orElseThrow();
    findings.note(what + ": until both sites hear the channel, ms", (treeNs - startNs) / 1e6);
    findings.note(
        what + ": until its first data, ms",
        (sent.timeNs(data(sent).min().orElseThrow()) - startNs) / 1e6);
    // The later a capture ends, the more it holds, so each is cut to the source's.
    long endNs = sent.timeNs(sent.packets() - 1) + 500_000_000;
    long fewest =
        arrived.stream()
            .mapToLong(flow -> data(flow.between(0, endNs)).count())
            .min()
            .orElseThrow();
    findings.note(
        what + ": data packets that a site missed", Math.max(0, data(sent).count() - fewest));
  }

  private static IntStream data(Flow flow) {
    return IntStream.range(0, flow.packets()).filter(i -> flow.size(i) >= DATA_FRAME_BYTES);
  }
}
