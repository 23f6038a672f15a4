package org.evencast.relay.daemon;

import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.evencast.common.net.DatagramHandler;
import org.evencast.reception.via.GroupFeed;
import org.evencast.reception.via.Reception;
import org.evencast.relay.core.ForwardedGroup;
import org.evencast.relay.core.Upstream;

/** Joins routes by the relay's ways to receive, and gives each its datagrams. */
final class UpstreamFeeds implements Upstream {
  private final Map<ForwardedGroup, Inflow> inflows = new HashMap<>();
  private final Reception reception;
  private final Runnable drain;
  private long pastDrops;

  /** {@code drain} runs after each burst of datagrams. */
  UpstreamFeeds(Reception reception, Runnable drain) {
    this.reception = reception;
    this.drain = drain;
  }

  @Override
  public void join(ForwardedGroup route) {
    inflows.put(route, new Inflow(route));
  }

  @Override
  public void leave(ForwardedGroup route) {
    GroupFeed feed = Objects.requireNonNull(inflows.remove(route)).feed;
    feed.close();
    pastDrops += feed.kernelDrops();
  }

  @Override
  public List<Long> path() {
    return reception.path();
  }

  long kernelDrops() {
    return pastDrops + inflows.values().stream().mapToLong(in -> in.feed.kernelDrops()).sum();
  }

  private final class Inflow implements DatagramHandler {
    private final ForwardedGroup route;
    private final GroupFeed feed;

    Inflow(ForwardedGroup route) {
      this.route = route;
      feed = reception.join(route.address(), false, this);
    }

    @Override
    public void onDatagram(
        byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
      route.forward(data, offset, length, from, feed.ttl(), nowNs);
    }

    @Override
    public void onReadComplete() {
      drain.run();
    }
  }
}
