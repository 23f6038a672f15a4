package org.evencast.bench.routed;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.evencast.bench.cases.Offer;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Network;

/**
 * A data centre and two sites, each behind a router of its own. The rendezvous point is east, so
 * that west's shared tree is not its shortest path.
 *
 * <pre>
 *            centre
 *              |
 *             core
 *            /    \
 *   site - west -- east - site
 * </pre>
 */
final class Backbone {
  /** How long a link is dead before the routers go round it. */
  private static final Duration CONVERGENCE = Duration.ofSeconds(3);

  final Lab lab;
  final Routing routing;
  final Router core;
  final Router west;
  final Router east;
  final Network coreWest;
  final Network coreEast;
  final Network westEast;

  /** Boots the routers. The centre is the lab's first network. */
  Backbone(Lab lab, Routing routing) {
    this.lab = lab;
    this.routing = routing;
    Network centre = lab.network();
    Network westSite = lab.newNetwork();
    Network eastSite = lab.newNetwork();
    coreWest = lab.newNetwork();
    coreEast = lab.newNetwork();
    westEast = lab.newNetwork();
    core = new Router(lab, "core", routing, centre, coreWest, coreEast);
    west = new Router(lab, "west", routing, westSite, coreWest, westEast);
    east = new Router(lab, "east", routing, eastSite, coreEast, westEast);
    for (Router from : routers()) {
      routers().stream().filter(to -> to != from).forEach(to -> from.reach(to, to));
    }
    core.forward(centre, coreWest, coreEast);
    west.forward(coreWest, westSite);
    east.forward(coreEast, eastSite);
    routers().stream()
        .map(router -> Offer.inBackground(() -> boot(router)))
        .toList()
        .forEach(CompletableFuture::join);
    awaitNeighbours();
  }

  /** A new host on a router's local network. */
  Host host(String name, Router router) {
    return route(lab.host(name, router.local), router);
  }

  /** Gives a host its default routes. */
  static Host route(Host host, Router router) {
    host.run(
        "ip route replace default via %s; ip route replace default via %s"
            .formatted(router.machine.ipv4(router.local), router.machine.ipv6(router.local)));
    return host;
  }

  /** Cuts a router's power, and boots it again. */
  void restart(Router router) {
    router.machine.switchOff();
    boot(router);
  }

  /** Cuts the link from core to west, after which the routers send its traffic by east. */
  void moveRoute() {
    coreWest.bridge().run("ip link set br0 down");
    Lab.pause(CONVERGENCE);
    core.reach(west, east);
    west.reach(core, east);
    core.forward(core.local, coreEast);
    east.forward(coreEast, east.local, westEast);
    west.forward(westEast, west.local);
    routers().forEach(Router::applyRoutes);
  }

  void awaitNeighbours() {
    routers()
        .forEach(router -> lab.await(router.machine.name() + "'s neighbours", router::isReady));
  }

  private Router boot(Router router) {
    router.boot(east);
    return router;
  }

  private List<Router> routers() {
    return List.of(core, west, east);
  }
}
