package org.evencast.common.net;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks at the interfaces in use, then lets each socket of a loop mend itself. */
final class LinkWatcher {
  private static final Logger LOG = LoggerFactory.getLogger(LinkWatcher.class);

  private final Executor loop;

  private final Map<String, Link> links = new ConcurrentHashMap<>();
  private final AtomicBoolean checkQueued = new AtomicBoolean();
  private final Set<UdpSocket> sockets = new LinkedHashSet<>(); // Confined to the loop.

  LinkWatcher(Executor loop) {
    this.loop = loop;
  }

  /** The latest view of an interface, which is watched from now on. */
  Link link(String name) {
    return links.computeIfAbsent(name, LinkWatcher::firstLook);
  }

  void add(UdpSocket socket) {
    sockets.add(socket);
  }

  void remove(UdpSocket socket) {
    sockets.remove(socket);
  }

  void closeAll() {

    List.copyOf(sockets).forEach(UdpSocket::close);
  }

  private static Link firstLook(String name) {
    Link link = Link.lookUp(name);
    link.problem()
        .ifPresent(
            problem ->
                LOG.warn(
                    "Waiting: {} (this host has {})", problem, String.join(", ", Link.names())));
    return link;
  }

  /** Twice a second, and not on the loop, because the kernel may make it wait for a lock. */
  void poll() {
    links.replaceAll(
        (name, before) -> {
          Link now = before.refreshed();
          Optional<String> problem = now.problem();
          if (!problem.equals(before.problem())) {
            problem.ifPresentOrElse(
                reason -> LOG.warn("Waiting: {}", reason),
                () -> LOG.info("Interface {} is up", name));
          }
          return now;
        });
    if (checkQueued.compareAndSet(false, true)) {
      loop.execute(this::checkSockets);
    }
  }

  private void checkSockets() {
    checkQueued.set(false);
    List.copyOf(sockets).forEach(UdpSocket::check);
  }
}
