package org.evencast.bench.relays;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Network;
import org.evencast.bench.lab.Nic;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.Rate;
import org.evencast.probe.report.Table;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Sends a probe's flow, which has neither parity nor repair, through relays. The first relay hears
 * it natively, and each last one puts it on a network of its own.
 */
@Command(
    name = "relays",
    description = "Loss, delay and evenness through a chain and a tree of relays.")
public final class RelaysCase implements Callable<Integer> {
  private static final String GROUP = "239.255.79.1:4900";
  private static final String FLOW = "udp and greater 1000";
  private static final int PAYLOAD = 1024;
  private static final int FRAME = PAYLOAD + 42;
  private static final Duration MILLISECOND = Duration.ofMillis(1);

  enum Shape {
    CHAIN(4, 1),
    TREE(3, 2);

    final int depth;
    final int branches;

    Shape(int depth, int branches) {
      this.depth = depth;
      this.branches = branches;
    }
  }

  /** Where the flow is captured, and the place before it. */
  private record Tap(String name, Capture capture, @Nullable Tap before, boolean last) {}

  @Option(names = "--shape", description = "chain (four relays) or tree (seven, three deep).")
  List<Shape> shapes = List.of(Shape.values());

  @Option(names = "--rate", description = "Of the payloads.")
  Rate rate = Rate.parse("75 Mb/s");

  @Option(names = "--warm-up", description = "How long the flow runs before it counts.")
  Duration warmUp = Duration.ofSeconds(15);

  @Option(names = "--time", description = "How long it counts.")
  Duration time = Duration.ofSeconds(10);

  @Override
  public Integer call() {
    Findings findings = new Findings();
    for (Shape shape : shapes) {
      try (Lab lab = Lab.open()) {
        measure(lab, shape, findings);
      }
    }
    return findings.print();
  }

  private void measure(Lab lab, Shape shape, Findings findings) {
    Host sender = lab.host("sender");
    Host root = lab.host("r");
    Network backbone = lab.newNetwork();
    List<Daemon> relays = new ArrayList<>();
    List<Tap> taps =
        new ArrayList<>(List.of(new Tap("native", root.eth0().capture(FLOW), null, false)));
    Nic door = root.connect(backbone);
    Daemon top = serving(door, "interface = 'eth0'", root);
    relays.add(top);
    new Builder(lab, shape, backbone, relays, taps).branch(root, door, taps.get(0), 2);
    relays.forEach(Daemon::start);
    lab.await("the join to reach the top", () -> top.metric("tunnels") == shape.branches);
    relays.forEach(relay -> lab.await("a join", () -> relay.metric("groups") == 1));

    double perSecond = rate.bytesPerSecond() / PAYLOAD;
    long first = Math.round(perSecond * warmUp.toMillis() / 1e3);
    int count = (int) (perSecond * time.toMillis() / 1e3);
    String frames = Math.round(8 * perSecond * FRAME) + "b/s";
    List<Object> send =
        new ArrayList<>(List.of("probe", "send", "--to", GROUP, "--interface", "eth0"));
    send.addAll(List.of("--rate", frames, "--size", PAYLOAD, "--count", first + count));
    sender.evencast(send.toArray()).awaitSuccess();
    report(shape, taps, tap -> new Arrivals(tap.capture, first, count, FRAME), findings);
  }

  private static Daemon serving(Nic door, String upstream, Host host) {
    return Daemon.relay(
        host,
        upstream,
        "listen = '" + door.ipv4() + "'",
        "gateways = '10.77.0.0/16'",
        "groups = '" + GROUP + "'");
  }

  private record Builder(
      Lab lab, Shape shape, Network backbone, List<Daemon> relays, List<Tap> taps) {
    /** Adds the relays below a parent. A tree is tapped at its ends alone, which spares the CPU. */
    void branch(Host parent, Nic door, Tap before, int level) {
      for (int i = 1; i <= shape.branches; i++) {
        Host host = lab.host(parent.name() + i, backbone);
        String via = "via = 'amt://" + door.ipv4() + "'";
        Tap tap = before;
        if (shape == Shape.CHAIN) {
          String arriving = FLOW + " and dst host " + host.eth0().ipv4();
          tap = new Tap("after relay " + (level - 1), host.eth0().capture(arriving), before, false);
          taps.add(tap);
        }
        if (level < shape.depth) {
          relays.add(serving(host.eth0(), via, host));
          branch(host, host.eth0(), tap, level + 1);
        } else {
          Capture leaving = host.connect(lab.newNetwork()).capture(FLOW);
          String name = shape == Shape.CHAIN ? "after relay " + level : "after leaf " + host.name();
          taps.add(new Tap(name, leaving, tap, true));
          relays.add(
              Daemon.relay(host, via)
                  .section("[republish]", "interface = 'eth1'", "groups = '" + GROUP + "'"));
        }
      }
    }
  }

  private void report(
      Shape shape, List<Tap> taps, Function<Tap, Arrivals> reader, Findings findings) {
    Map<Tap, Arrivals> seen = taps.stream().collect(Collectors.toMap(tap -> tap, reader));
    Arrivals source = Objects.requireNonNull(seen.get(taps.get(0)));
    String name = shape.name().toLowerCase(Locale.ROOT);
    Table table =
        new Table(
            name,
            "Mb/s",
            "loss %",
            "step us",
            "step p99 us",
            "total us",
            "p99 load 1 ms",
            "p99 load 10 ms",
            "peak 1 ms");
    for (Tap tap : taps) {
      Arrivals here = Objects.requireNonNull(seen.get(tap));
      Arrivals before = tap.before == null ? null : seen.get(tap.before);
      double average = (double) here.flow.averageRate().bitsPerSecond();
      table.row(
          tap.name,
          average * PAYLOAD / FRAME / 1e6,
          here.lossPercent(),
          here.delayUs(before, 0.5),
          here.delayUs(before, 0.99),
          here.delayUs(null, 0.5),
          here.unevenness(MILLISECOND),
          here.unevenness(Duration.ofMillis(10)),
          (double) here.flow.peakRate(MILLISECOND.toNanos()).bitsPerSecond() / average);
      if (tap.last) {
        findings.atMost(name + ": loss " + tap.name + ", %", here.lossPercent(), 0.2);
        findings.atMost(
            name + ": p99 load over 1 ms " + tap.name + ", to native",
            here.unevenness(MILLISECOND) / source.unevenness(MILLISECOND),
            1.25);
      }
    }
    System.out.println(table);
  }
}
