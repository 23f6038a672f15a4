package org.evencast.bench.routed;

import java.util.Locale;

/** A way to route multicast, and the groups that a service uses with it. */
enum Routing {
  STATIC("239.255.77."),
  STATIC_IPV6("ff15::77:"),
  /** PIM's sparse mode, with a rendezvous point. */
  SPARSE("239.255.77."),
  SOURCE_SPECIFIC("232.1.1.");

  private final String prefix;

  Routing(String prefix) {
    this.prefix = prefix;
  }

  boolean isStatic() {
    return this == STATIC || this == STATIC_IPV6;
  }

  String announceGroup() {
    return prefix + 1;
  }

  String dataGroup() {
    return prefix + 2;
  }

  /** The group of a channel that no station wants. */
  String unwantedGroup() {
    return prefix + 3;
  }

  /** A group and a port, as a configuration file has them. */
  String address(String group, int port) {
    return (this == STATIC_IPV6 ? "[" + group + "]" : group) + ":" + port;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
