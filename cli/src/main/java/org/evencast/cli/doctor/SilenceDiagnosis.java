package org.evencast.cli.doctor;

import static org.evencast.cli.doctor.Finding.quote;

import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.evencast.cli.host.KernelFacts;
import org.evencast.common.config.TomlText;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.jspecify.annotations.Nullable;

/** Looks for the reason that a group is silent, by listening for it in other ways. */
final class SilenceDiagnosis {
  private static final int MAX_OTHER_INTERFACES = 8;

  private final ReceptionTrial route;
  private final Duration time;
  private final long filteredBefore = KernelFacts.reversePathDrops();

  /** Make it before listening, since it compares counts of drops from before and after. */
  SilenceDiagnosis(ReceptionTrial route, Duration time) {
    this.route = route;
    this.time = time;
  }

  /** {@code key} is the setting in client.toml that names the group; null if it was announced. */
  Optional<Finding> explain(GroupAddress group, @Nullable String key) throws InterruptedException {
    if (!route.isNative()) {
      return Optional.empty();
    }
    GroupAddress anySource = new GroupAddress(group.group(), null);
    InetAddress sender = group.source() == null ? null : senderOn(route, anySource);
    if (sender != null && !sender.equals(group.source())) {
      return Optional.of(wrongSource(group, sender, key));
    }
    Optional<Finding> filter = reversePathFilter(group);
    // A file that names loopback is a trial on one host, and should touch no network.
    if (filter.isPresent() || InterfaceCheck.isLoopback(route.name())) {
      return filter;
    }
    for (String other :
        InterfaceCheck.others(route.name(), group.isIpv6()).stream()
            .limit(MAX_OTHER_INTERFACES)
            .toList()) {
      if (senderOn(ReceptionTrial.onInterface(route.loop(), other), group) != null) {
        return Optional.of(
            Finding.fail(
                "interface",
                "%s arrives on %s, not %s".formatted(group, other, route),
                TomlText.setting("interface", other)));
      }
    }
    return Optional.empty();
  }

  private @Nullable InetAddress senderOn(ReceptionTrial where, GroupAddress group)
      throws InterruptedException {
    return where.listen(List.of(group), time).listeners().get(0).sender;
  }

  private static Finding wrongSource(GroupAddress group, InetAddress sender, @Nullable String key) {
    String right = new GroupAddress(group.group(), sender).toString();
    return Finding.fail(
        "source",
        "%s is silent, but %s sends to that group".formatted(group, Addresses.format(sender)),
        key == null
            ? TomlText.setting("address", right) + "   # in the channel's [[subscribe]]"
            : TomlText.setting(key, right));
  }

  /**
   * The kernel applies the higher of two settings, and counts the drops of all interfaces as one.
   */
  private Optional<Finding> reversePathFilter(GroupAddress group) {
    long dropped = KernelFacts.reversePathDrops() - filteredBefore;
    List<String> filters =
        List.of("net/ipv4/conf/all/rp_filter", "net/ipv4/conf/" + route.name() + "/rp_filter");
    if (group.isIpv6()
        || dropped == 0
        || filters.stream().allMatch(filter -> KernelFacts.sysctl(filter).orElse(0) == 0)) {
      return Optional.empty();
    }
    return Optional.of(
        Finding.fail(
            "rp_filter",
            "while %s was silent, the kernel dropped %d packets for want of a route back to their source"
                .formatted(group, dropped),
            "sysctl -w " + quote(filters.get(0)) + "=0 " + quote(filters.get(1)) + "=0"));
  }
}
