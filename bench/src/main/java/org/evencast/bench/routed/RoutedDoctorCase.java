package org.evencast.bench.routed;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.VirtualMachine;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;

/** Breaks the path to west in one way after another, and asks the doctor there. */
@Command(name = "routed-doctor", description = "What the doctor says of faults at routers.")
public final class RoutedDoctorCase extends RoutedCase {
  public RoutedDoctorCase() {
    super(Routing.SOURCE_SPECIFIC, Routing.SPARSE);
  }

  @Override
  void run(Backbone backbone, Findings findings) {
    Routing routing = backbone.routing;
    Host hub = backbone.host("hub", backbone.core);
    Daemon server = RoutedDaemons.server(routing, hub, "rate = '1 Mb/s'");
    server
        .channel(
            "near", "ttl = 2", "address = '" + routing.address(routing.unwantedGroup(), 4702) + "'")
        .start()
        .submit(Case.CHANNEL, List.of(new WorkloadFile("long", 60_000_000)));
    Host site = backbone.host("site", backbone.west);
    Daemon station = RoutedDaemons.station(routing, site, List.of(hub));
    VirtualMachine core = backbone.core.machine;
    VirtualMachine west = backbone.west.machine;
    Examination doctor = new Examination(routing, station, findings);

    doctor.expect("no fault", 0, "ok +querier", "ok +channel");

    String link = core.device(backbone.coreWest);
    core.run("ip link set " + link + " mtu 1280");
    doctor.expect("a smaller MTU", 1, "FAIL +mtu: .*\n +fix: segment-size");
    core.run("ip link set " + link + " mtu 1500");

    new Examination(
            routing, RoutedDaemons.station(routing, site, List.of(hub)).subscribe("near"), findings)
        .expect("a ttl of 2", 1, "FAIL +routers: .* beyond 2 routers.* ttl is under 3");

    site.run("sysctl -q net.ipv4.conf.all.rp_filter=1; ip route delete default");
    doctor.expect("the station's reverse path", 1, "FAIL +rp_filter");
    Backbone.route(site, backbone.west);

    // Core's route to the server leads away from it, so the flow comes in at the wrong interface.
    // Unicast follows a table of its own, which PIM does not read.
    String wrongWay =
        "%s/32 via %s".formatted(hub.eth0().ipv4(), backbone.east.machine.ipv4(backbone.coreEast));
    core.run(
        "ip route add %s dev eth0 table 7; ip rule add table 7; ip route add %s"
            .formatted(hub.eth0().ipv4(), wrongWay));
    doctor.expect(
        "a router's reverse path", 1, "FAIL +(routers|announcements): .*(\n.*)?reverse-path check");
    core.run("ip route delete " + wrongWay);

    west.run("vtysh -c configure -c 'interface eth0' -c 'no ip igmp'");
    doctor.expect("no querier", 1, "WARN +querier: none answers");
  }

  private record Examination(Routing routing, Daemon station, Findings findings) {
    void expect(String fault, int status, String... patterns) {
      station.writeConfig();
      Job doctor = station.command("doctor");
      boolean named =
          doctor.awaitExit() == status
              && Stream.of(patterns)
                  .allMatch(pattern -> Pattern.compile(pattern).matcher(doctor.log()).find());
      System.out.printf("== %s, %s%n%s", routing, fault, doctor.log());
      findings.equal(routing + ", " + fault + ": the doctor says so", named, true);
    }
  }
}
