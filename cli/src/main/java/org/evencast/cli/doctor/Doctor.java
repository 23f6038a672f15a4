package org.evencast.cli.doctor;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.evencast.client.settings.ClientSettings;
import org.evencast.client.settings.SettingsWarnings;
import org.evencast.common.config.TomlText;
import org.evencast.common.host.SystemHost;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.PacketLoop;
import org.evencast.reception.via.Via;
import org.evencast.server.inbox.SharedDisks;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.Coding;
import org.evencast.server.settings.Destination;
import org.evencast.server.settings.LinkConfig;
import org.evencast.server.settings.ServerConfig;
import org.evencast.wire.Announcement;
import org.evencast.wire.StreamId;

/** Runs the checks in the order that a packet meets the trouble. */
public final class Doctor {
  /** For a gateway to set up its tunnel, or to conclude that the relay does not answer. */
  private static final Duration TUNNEL_TIME = Duration.ofSeconds(4);

  private final ClientSettings settings;
  private final Duration time;
  private final Map<Announcement, byte[]> pages = new LinkedHashMap<>();
  private final Set<GroupAddress> groups = new LinkedHashSet<>();

  private Doctor(ClientSettings settings, Duration time) {
    this.settings = settings;
    this.time = time;
    groups.addAll(settings.announce());
    groups.addAll(settings.subscriptions().directGroups());
  }

  /** Examines a station, listening this long each time. Its client may be running. */
  public static List<Finding> examine(ClientSettings settings, Duration time)
      throws InterruptedException {
    return new Doctor(settings, time).examineStation();
  }

  /** Examines a server's interfaces and directories, without using the network. */
  public static List<Finding> examine(ServerConfig config) {
    Set<Finding> findings = new LinkedHashSet<>();
    long storedBytes = 0;
    for (ChannelConfig channel : config.channels()) {
      for (String name : config.link().interfaces()) {
        findings.add(InterfaceCheck.of(name, channel.destination().address().isIpv6()));
        mtu(channel, name).ifPresent(findings::add);
      }
      ttl(channel).ifPresent(findings::add);
      SharedDisks.warning(channel.inbox(), channel.inboxRules())
          .ifPresent(
              warning ->
                  findings.add(
                      Finding.warn("inbox", warning, TomlText.setting("complete", "rename"))));
      storedBytes += channel.policy().queueSize().bytes() + channel.policy().retainSize().bytes();
    }
    // A cluster keeps its files in the bucket.
    findings.add(DirectoryCheck.of(config.state(), config.cluster() == null ? storedBytes : 0));
    config.channels().forEach(channel -> findings.add(DirectoryCheck.of(channel.inbox(), 0)));
    return List.copyOf(findings);
  }

  private static Optional<Finding> ttl(ChannelConfig channel) {
    int ttl = channel.destination().ttl();
    return ttl > 1
        ? Optional.empty()
        : Optional.of(
            Finding.warn(
                "ttl",
                "with a ttl of %d, no router forwards %s".formatted(ttl, channel.name()),
                "ttl = "
                    + Destination.DEFAULT_TTL
                    + "   # unless all stations are on the server's own network"));
  }

  private static Optional<Finding> mtu(ChannelConfig channel, String interfaceName) {
    int segment = channel.coding().segmentSize();
    int fits = LinkConfig.largestCheckedSegment(channel, interfaceName);
    if (segment <= fits) {
      return Optional.empty();
    }
    String segments = "%s: segments of %d bytes".formatted(channel.name(), segment);
    String fix =
        fits >= Coding.MIN_SEGMENT
            ? "segment-size = " + fits
            : "ip link set "
                + Finding.quote(InterfaceCheck.deviceName(interfaceName))
                + " mtu 1500";
    return Optional.of(
        segment > LinkConfig.largestSegment(channel, interfaceName)
            ? Finding.fail("mtu", segments + " do not fit the MTU of " + interfaceName, fix)
            : Finding.warn(
                "mtu",
                segments + " leave no room for a checksum in the MTU of " + interfaceName,
                fix));
  }

  private List<Finding> examineStation() throws InterruptedException {
    DropCheck drops =
        new DropCheck(settings.interfaces().stream().map(InterfaceCheck::deviceName).toList());
    List<Finding> findings = new ArrayList<>();
    SettingsWarnings.of(settings)
        .forEach(
            pitfall -> findings.add(Finding.warn(pitfall.topic(), pitfall.text(), pitfall.fix())));
    findings.addAll(routes());
    findings.addAll(SubscriptionCheck.of(settings.subscriptions().all(), pages.keySet()));
    KeyCheck keys = new KeyCheck(settings, pages);
    findings.addAll(keys.trust());
    findings.addAll(keys.ownKey());
    findings.addAll(drops.findings(groups));
    findings.add(DirectoryCheck.of(settings.state(), settings.limits().staging().bytes()));
    destinations().forEach(directory -> findings.add(DirectoryCheck.of(directory, 0)));
    return findings;
  }

  /** Each way to receive is tried alone. While one works, the others' failures are warnings. */
  private List<Finding> routes() throws InterruptedException {
    List<List<Finding>> results = new ArrayList<>();
    try (PacketLoop loop = SystemHost.INSTANCE.newLoop("doctor")) {
      for (Via via : settings.via()) {
        for (String name :
            via instanceof Via.Amt ? List.of(via.toString()) : settings.interfaces()) {
          results.add(
              route(
                  new ReceptionTrial(
                      loop, via, via instanceof Via.Amt ? name : InterfaceCheck.deviceName(name))));
        }
      }
    }
    boolean oneWorks = results.stream().anyMatch(result -> !hasFailure(result));
    return results.stream()
        .flatMap(List::stream)
        .map(finding -> oneWorks ? finding.softened() : finding)
        .toList();
  }

  private List<Finding> route(ReceptionTrial route) throws InterruptedException {
    List<Finding> findings = new ArrayList<>();
    if (route.isNative()) {
      groups.stream()
          .map(GroupAddress::isIpv6)
          .distinct()
          .forEach(ipv6 -> findings.add(InterfaceCheck.of(route.name(), ipv6)));
    }
    if (!hasFailure(findings)) {
      if (route.isNative() && !groups.isEmpty()) {
        QuerierCheck.of(route.name(), groups.iterator().next()).ifPresent(findings::add);
      }
      RouteCheck check =
          new RouteCheck(settings, route, route.isNative() ? time : time.plus(TUNNEL_TIME));
      check.run();
      findings.addAll(check.findings);
      pages.putAll(check.pages);
      groups.addAll(check.channels.keySet());
    }
    return findings;
  }

  /** Each subscription's directory, and those of the channels that it has matched. */
  private Stream<Path> destinations() {
    Set<Path> directories = new LinkedHashSet<>();
    settings.subscriptions().all().forEach(subscription -> directories.add(subscription.base()));
    directories.addAll(settings.subscriptions().routeBases());
    for (Announcement page : pages.keySet()) {
      for (Announcement.Channel offer : page.channels()) {
        StreamId stream = new StreamId(page.server(), offer.name(), offer.epoch());
        settings
            .subscriptions()
            .announced(offer.name())
            .map(subscription -> subscription.directory(stream))
            .filter(Files::exists)
            .ifPresent(directories::add);
      }
    }
    return directories.stream();
  }

  public static boolean hasFailure(List<Finding> findings) {
    return findings.stream().anyMatch(finding -> finding.level() == Finding.Level.FAIL);
  }
}
