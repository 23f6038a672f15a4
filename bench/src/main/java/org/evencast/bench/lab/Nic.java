package org.evencast.bench.lab;

import java.util.List;
import java.util.regex.Pattern;
import org.evencast.common.units.Rate;

/** A host's interface and its cable to a bridge: where loss, limits and captures are set up. */
public final class Nic {
  /** Something that drops packets. */
  public static final class Fault {
    private final Host host;
    private final String show;
    private final String remove;

    private Fault(Host host, String show, String remove) {
      this.host = host;
      this.show = show;
      this.remove = remove;
    }

    /** The packets dropped so far. Ask before removing it. */
    public long dropped() {
      return Pattern.compile("(?:counter packets|dropped) (\\d+)")
          .matcher(host.run(show))
          .results()
          .mapToLong(count -> Long.parseLong(count.group(1)))
          .reduce(Long::sum)
          .orElseThrow();
    }

    public void remove() {
      host.run(remove);
    }
  }

  private final Host host;
  private final Host bridge;
  private final String name;
  private final String port;
  private final String ipv4;
  private final String ipv6;
  private int rules;

  Nic(Host host, Network network, String name, int number) {
    this.host = host;
    this.bridge = network.bridge();
    this.name = name;
    this.port = "h" + number + name;
    this.ipv4 = network.ipv4(number);
    this.ipv6 = network.ipv6(number);
    plugIn();
  }

  public String name() {
    return name;
  }

  public String ipv4() {
    return ipv4;
  }

  public String ipv6() {
    return ipv6;
  }

  /** Deletes the interface. */
  public void unplug() {
    run("ip link delete " + name);
  }

  /** Makes the interface again after {@link #unplug}, with its addresses but no multicast route. */
  public void plugIn() {
    bridge.run(
        "ip link add %s up master br0 type veth peer name %s netns %s"
            .formatted(port, name, host.namespace()));
    run(
        """
        ip address add %2$s/24 broadcast + dev %1$s
        ip address add %3$s/64 dev %1$s nodad
        ethtool -K %1$s tx-udp-segmentation off
        ip link set %1$s up
        """
            .formatted(name, ipv4, ipv6));
    // The kernel notes a new carrier up to a second late, unless it is asked about the link.
    bridge.run("ip link show " + port);
    run("ip link show " + name);
  }

  /**
   * With offload, a batch crosses the lab as one large packet, which loss rules and captures see
   * whole. So it is off at first, and the kernel cuts batches up as they leave.
   */
  public void offload(boolean on) {
    run("ethtool -K " + name + " tx-udp-segmentation " + (on ? "on" : "off"));
  }

  /** Loses this share, such as 0.02, of the UDP packets that arrive, at random. */
  public Fault lose(double share) {
    return drop("meta l4proto udp numgen random mod 1000000 < " + Math.round(share * 1e6));
  }

  /** Drops arriving packets that match an nftables expression, such as {@code udp dport 4701}. */
  public Fault drop(String match) {
    return rule(host, name, match);
  }

  /** Drops matching packets on their way from the host, without an error for their sender. */
  public Fault dropOutgoing(String match) {
    return rule(bridge, port, match);
  }

  /** Drops all that arrives until the fault is removed. The link stays up. */
  public Fault outage() {
    return drop("");
  }

  /** Puts a limiter with a queue of two packets in the network, before this interface. */
  public Fault limit(Rate rate, int bucketBytes) {
    return limit(rate, bucketBytes, 3_000);
  }

  /** Makes the link slow, with a queue of 100 ms, as a router has and TCP needs. */
  public Fault slowDown(Rate rate) {
    return limit(rate, 16_000, (int) (rate.bytesPerSecond() / 10));
  }

  /** The same with a queue of this size. */
  public Fault limit(Rate rate, int bucketBytes, int queueBytes) {
    bridge.run(
        "tc qdisc replace dev %s root tbf rate %dbit burst %d limit %d"
            .formatted(port, rate.bitsPerSecond(), bucketBytes, queueBytes));
    return new Fault(
        bridge, "tc -s qdisc show dev " + port, "tc qdisc delete dev " + port + " root");
  }

  /** Captures the headers of packets, in both directions, that match a tcpdump filter. */
  public Capture capture(String filter) {
    return new Capture(host, name, List.of("-s", "160", filter));
  }

  /** Captures whole packets. */
  public Capture captureWhole(String filter) {
    return new Capture(host, name, List.of(filter));
  }

  /** Captures the next packet that matches, and costs nothing afterwards. */
  public Capture captureFirst(String filter) {
    return new Capture(host, name, List.of("-s", "160", "--immediate-mode", "-c", "1", filter));
  }

  /** A kernel statistic of the interface, such as {@code tx_bytes} or {@code rx_packets}. */
  public long statistic(String statistic) {
    return Long.parseLong(run("cat /sys/class/net/" + name + "/statistics/" + statistic).strip());
  }

  String run(String script) {
    return host.run(script);
  }

  private Fault rule(Host where, String device, String match) {
    String table = "netdev " + device + "_" + rules++;
    where.run(
        """
        nft -f - <<'END'
        table %s {
          chain arriving {
            type filter hook ingress device "%s" priority 0
            %s counter drop
          }
        }
        END
        """
            .formatted(table, device, match));
    return new Fault(where, "nft list table " + table, "nft delete table " + table);
  }
}
