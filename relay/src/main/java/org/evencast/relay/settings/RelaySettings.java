package org.evencast.relay.settings;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.config.FixedKeys;
import org.evencast.common.config.Section;
import org.evencast.common.http.HttpSettings;
import org.evencast.common.net.AddressBlock;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.Interfaces;
import org.evencast.common.net.SenderOptions;
import org.evencast.common.units.Rate;
import org.evencast.reception.amt.AmtMessage;
import org.evencast.reception.amt.GeneralQuery;
import org.evencast.reception.via.Via;
import org.evencast.relay.core.GroupRule;
import org.evencast.relay.core.RelayPolicy;
import org.jspecify.annotations.Nullable;

/**
 * Everything in relay.toml.
 *
 * @param interfaces where native multicast arrives
 * @param listen where gateways reach the relay; empty if it only republishes
 * @param advertise what to tell gateways in place of a listening address of the same family
 * @param http null for no HTTP port
 * @param state where {@code evencast reload} reaches it; null if it writes no files
 */
public record RelaySettings(
    List<Via> via,
    List<String> interfaces,
    List<InetSocketAddress> listen,
    List<InetAddress> advertise,
    RelayPolicy policy,
    @Nullable Republish republish,
    @Nullable HttpSettings http,
    @Nullable Path state) {
  private static final Rate DEFAULT_RATE = Rate.parse("1 Gb/s");
  private static final Rate LOWEST_RATE = Rate.parse("64 kb/s");
  private static final int MOST_TUNNELS = 4096;
  private static final int MOST_REPUBLISHED = 512;

  /** Groups to put on a local network as multicast. */
  public record Republish(List<GroupAddress> groups, SenderOptions options) {}

  /** Whether the file has keys that only a relay's has. */
  public static boolean isRelayFile(Section top) {
    return Stream.of("listen", "gateways", "groups", "republish").anyMatch(top::has);
  }

  public static RelaySettings load(Path file) {
    return read(ConfigFile.load(file));
  }

  public static RelaySettings read(Section top) {
    RelaySettings settings =
        new RelaySettings(
            Via.read(top),
            Interfaces.read(top, false),
            top.values("listen", RelaySettings::parseListen).stream().distinct().toList(),
            top.values("advertise", text -> oneHost(Addresses.parseHost(text))),
            readPolicy(top),
            top.has("republish") ? readRepublish(top.section("republish")) : null,
            HttpSettings.read(top, "127.0.0.1:8473"),
            top.has("state") ? top.path("state") : null);
    top.rejectUnknownKeys();
    settings.checkService(top);
    settings.checkUpstream(top);
    return settings;
  }

  /** The keys in which {@code wanted} differs and which a running relay cannot change. */
  public List<String> keysNeedingRestart(RelaySettings wanted) {
    FixedKeys<RelaySettings> fixed = new FixedKeys<>();
    fixed.add("via", RelaySettings::via);
    fixed.add("interface", RelaySettings::interfaces);
    fixed.add("listen", RelaySettings::listen);
    fixed.add("advertise", RelaySettings::advertise);
    fixed.add("republish", RelaySettings::republish);
    fixed.add("http or http-hosts", RelaySettings::http);
    fixed.add("state", RelaySettings::state);
    return fixed.differing(this, wanted);
  }

  /** The address that gateways are told when they reach this one. */
  public InetAddress advertised(InetAddress local) {
    return advertise.stream()
        .filter(a -> a.getClass() == local.getClass())
        .findFirst()
        .orElse(local);
  }

  /** What it would do, for {@code evencast check}. */
  public List<String> summary() {
    List<String> lines = new ArrayList<>();
    lines.add(
        "Relay fed via " + join(via) + (interfaces.isEmpty() ? "" : " on " + join(interfaces)));
    if (!listen.isEmpty()) {
      lines.add("  listens on " + join(listen.stream().map(Addresses::format).toList()));
      lines.add("  serves " + join(policy.groups()) + " to " + join(policy.gateways()));
      lines.add(
          "  at most %d tunnels (%d to one address), %s each and %s in all"
              .formatted(
                  policy.maxTunnels(),
                  policy.maxTunnelsPerAddress(),
                  policy.tunnelRate(),
                  policy.rate()));
    }
    List<String> links = new ArrayList<>(interfaces);
    if (republish != null) {
      links.add(republish.options.interfaceName());
      lines.add(
          "  republishes " + join(republish.groups) + " on " + republish.options.interfaceName());
    }
    lines.addAll(Interfaces.warnings(links, "relay"));
    return lines;
  }

  private static RelayPolicy readPolicy(Section top) {
    Rate rate = top.value("rate", RelaySettings::parseRate, DEFAULT_RATE);
    Duration longest = Duration.ofSeconds(GeneralQuery.MAX_INTERVAL_SECONDS);
    Duration refresh =
        top.duration("refresh", Duration.ofSeconds(25), Duration.ofSeconds(1), longest);
    if (refresh.toNanosPart() != 0) {
      throw top.error("refresh", "AMT counts this in whole seconds");
    }
    return new RelayPolicy(
        top.values("gateways", AddressBlock::parse),
        top.values("groups", GroupRule::parse),
        top.integer("max-tunnels", 256, 1, MOST_TUNNELS),
        top.integer("tunnels-per-address", 16, 1, MOST_TUNNELS),
        rate,
        top.value("tunnel-rate", RelaySettings::parseRate, rate),
        (int) refresh.toSeconds());
  }

  private static Republish readRepublish(Section section) {
    List<GroupAddress> groups =
        section.values("groups", GroupAddress::parse).stream().distinct().toList();
    if (groups.isEmpty() || groups.size() > MOST_REPUBLISHED) {
      throw section.error(
          "groups", "list from 1 to " + MOST_REPUBLISHED + " groups with their ports");
    }
    int ttl = section.integer("ttl", 1, 0, 255);
    int dscp = section.integer("dscp", 0, 0, 63);
    return new Republish(groups, new SenderOptions(section.string("interface"), ttl, dscp, true));
  }

  private void checkService(Section top) {
    if (listen.isEmpty() && (republish == null || top.has("groups") || top.has("gateways"))) {
      throw top.error("listen", "name the address of this host at which gateways reach the relay");
    }
    if (!listen.isEmpty() && policy.gateways().isEmpty()) {
      throw top.error("gateways", "list the addresses to serve, like [\"198.51.100.0/24\"]");
    }
    if (!listen.isEmpty() && policy.groups().isEmpty()) {
      throw top.error("groups", "list the groups to serve, like [\"239.255.77.0/24:4700-4709\"]");
    }
  }

  private void checkUpstream(Section top) {
    boolean multicast = Via.hasMulticast(via);
    if (multicast == interfaces.isEmpty()) {
      throw top.error(
          "interface",
          multicast
              ? "name the interface on which multicast arrives"
              : "this has no effect unless via includes \"multicast\"");
    }
    for (InetSocketAddress own : listen) {
      for (InetAddress host : List.of(own.getAddress(), advertised(own.getAddress()))) {
        if (via.contains(new Via.Amt(Addresses.format(host), own.getPort()))) {
          throw top.error("via", "this names the relay itself, which is a loop");
        }
      }
    }
    if (republish != null
        && interfaces.stream()
            .anyMatch(name -> Interfaces.isSame(name, republish.options.interfaceName()))) {
      throw top.section("republish")
          .error("interface", "the relay receives multicast there, so this is a loop");
    }
  }

  private static InetSocketAddress parseListen(String text) {
    boolean hasPort = text.matches("\\s*(\\[.*]|[^:]*):\\s*\\d+\\s*");
    InetSocketAddress address =
        hasPort
            ? Addresses.parseUnicast(text)
            : new InetSocketAddress(Addresses.parseHost(text), AmtMessage.PORT);
    return new InetSocketAddress(oneHost(address.getAddress()), address.getPort());
  }

  private static InetAddress oneHost(InetAddress address) {
    if (address.isAnyLocalAddress() || address.isMulticastAddress()) {
      throw new IllegalArgumentException(
          Addresses.format(address)
              + " will not do: name each address, since a tunnel's packets must come from the one"
              + " that its gateway used");
    }
    return address;
  }

  private static Rate parseRate(String text) {
    Rate rate = Rate.parse(text);
    if (rate.compareTo(LOWEST_RATE) < 0) {
      throw new IllegalArgumentException("the lowest rate is " + LOWEST_RATE);
    }
    return rate;
  }

  private static String join(List<?> items) {
    return items.stream().map(Object::toString).collect(Collectors.joining(", "));
  }
}
