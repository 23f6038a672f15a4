package org.evencast.bench.routed;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Network;
import org.evencast.bench.lab.VirtualMachine;

/**
 * A router with a local network on {@code eth0} and links to two other routers. It routes unicast
 * by static routes, and multicast by SMCRoute or by FRR's PIM.
 */
final class Router {
  /** A static multicast route. */
  private record Forwarding(Network from, List<Network> to) {}

  final VirtualMachine machine;
  final Network local;

  private final Routing routing;
  private final Map<Network, Router> nextHops = new LinkedHashMap<>();
  private final List<Network> links;
  private Forwarding forwarding;

  Router(Lab lab, String name, Routing routing, Network local, Network one, Network other) {
    machine = lab.virtualMachine(name, local, one, other);
    this.routing = routing;
    this.local = local;
    links = List.of(one, other);
    forwarding = new Forwarding(local, List.of());
  }

  /** Takes effect at the next {@link #boot} or {@link #applyRoutes}, as does {@link #forward}. */
  void reach(Router destination, Router nextHop) {
    nextHops.put(destination.local, nextHop);
  }

  void forward(Network from, Network... to) {
    forwarding = new Forwarding(from, List.of(to));
  }

  void boot(Router rendezvous) {
    machine.switchOn();
    machine.run(
        "sysctl -q net.ipv4.ip_forward=1 net.ipv6.conf.all.forwarding=1\n" + unicastRoutes());
    if (routing.isStatic()) {
      machine.write("/etc/smcroute.conf", smcrouteFile());
      machine.run("smcrouted; until smcroutectl show routes; do sleep 0.2; done");
    } else {
      machine.write("/etc/frr/frr.conf", pimFile(rendezvous));
      machine.run(
          """
          install -d -o frr -g frr /run/frr
          /usr/lib/frr/zebra --daemon --vty_port 0
          /usr/lib/frr/pimd --daemon --vty_port 0
          vtysh --boot
          """);
    }
  }

  /** Whether it routes multicast from both of the other routers. */
  boolean isReady() {
    return routing.isStatic()
        || machine.run("vtysh -d pimd -c 'show ip pim neighbor'").split("eth\\d", -1).length
            > links.size();
  }

  void applyRoutes() {
    machine.run(unicastRoutes());
    if (routing.isStatic()) {
      machine.write("/etc/smcroute.conf", smcrouteFile());
      machine.run("smcroutectl reload");
    }
  }

  private String unicastRoutes() {
    StringBuilder script = new StringBuilder("ip -batch - <<EOF\n");
    nextHops.forEach(
        (network, next) -> {
          Network link = links.stream().filter(next.links::contains).findFirst().orElseThrow();
          script.append(
              "route replace %s via %s\nroute replace %s via %s\n"
                  .formatted(
                      network.ipv4Prefix(),
                      next.machine.ipv4(link),
                      network.ipv6Prefix(),
                      next.machine.ipv6(link)));
        });
    return script + "EOF";
  }

  private String smcrouteFile() {
    String outputs = forwarding.to.stream().map(machine::device).collect(Collectors.joining(" "));
    return Stream.of(routing.announceGroup(), routing.dataGroup())
        .map(
            group ->
                "mgroup from %1$s group %2$s\nmroute from %1$s group %2$s to %3$s\n"
                    .formatted(machine.device(forwarding.from), group, outputs))
        .collect(Collectors.joining());
  }

  private String pimFile(Router rendezvous) {
    String interfaces =
        """
        interface eth0
         ip pim
         ip igmp
        interface eth1
         ip pim
        interface eth2
         ip pim
        """;
    return routing == Routing.SPARSE
        ? "ip pim rp %s 239.0.0.0/8\n%s"
            .formatted(rendezvous.machine.ipv4(rendezvous.local), interfaces)
        : interfaces;
  }
}
