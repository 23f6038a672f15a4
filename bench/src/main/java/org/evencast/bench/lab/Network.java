package org.evencast.bench.lab;

/** A bridge in a namespace of its own. It floods multicast unless told to snoop. */
public final class Network {
  static final int MAX_HOSTS = 254;

  private final Host bridge;
  private final int number;

  Network(Host bridge, int number) {
    this.bridge = bridge;
    this.number = number;
    // Where the bridge's firewall hooks are loaded they cost every packet time.
    bridge.run(
        """
        ip link add br0 up type bridge mcast_snooping 0
        sysctl -qe net.bridge.bridge-nf-call-iptables=0 net.bridge.bridge-nf-call-ip6tables=0
        """);
  }

  /** The namespace that holds {@code br0} and the far end of each cable, to run commands in. */
  public Host bridge() {
    return bridge;
  }

  /** Makes the bridge a querier that forwards a group only to the hosts that have joined it. */
  public void snoop() {
    // It floods until its first query has had time to be answered, so that time is made short.
    bridge.run(
        """
        ip link set br0 type bridge mcast_query_response_interval 10
        ip link set br0 type bridge mcast_snooping 1 mcast_igmp_version 3 mcast_mld_version 2
        ip link set br0 type bridge mcast_querier 1
        """);
  }

  public String ipv4Prefix() {
    return ipv4(0) + "/24";
  }

  public String ipv6Prefix() {
    return ipv6(0) + "/64";
  }

  String ipv4(int host) {
    return "10.77." + number + "." + host;
  }

  String ipv6(int host) {
    return "fd77:" + number + "::" + host;
  }
}
