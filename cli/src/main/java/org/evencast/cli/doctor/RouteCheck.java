package org.evencast.cli.doctor;

import static org.evencast.cli.doctor.Finding.quote;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.config.TomlText;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.Link;
import org.evencast.common.units.Durations;
import org.evencast.common.units.Shares;
import org.evencast.server.settings.Coding;
import org.evencast.wire.Announcement;
import org.evencast.wire.Norm;
import org.jspecify.annotations.Nullable;

/** Listens on one route as the client would: to the announcements, then to the channels. */
final class RouteCheck {
  private static final int MAX_JOINED = 1_000;

  /** Fewer packets than this say nothing of loss. */
  private static final int ENOUGH_PACKETS = 50;

  /** What the default parity covers with ease. */
  private static final double TOLERABLE_LOSS = 0.02;

  final List<Finding> findings = new ArrayList<>();
  final Map<Announcement, byte[]> pages = new LinkedHashMap<>();

  /** The subscribed groups, with their channels' names. */
  final Map<GroupAddress, String> channels = new LinkedHashMap<>();

  private final ClientSettings settings;
  private final ReceptionTrial route;
  private final Duration time;
  private boolean searchedForCause;

  /** Whether a silence has been given a cause, or a count of routers in its place. */
  private boolean diagnosed;

  /** Who announces each channel's group. */
  private final Map<InetSocketAddress, InetAddress> announcers = new HashMap<>();

  RouteCheck(ClientSettings settings, ReceptionTrial route, Duration time) {
    this.settings = settings;
    this.route = route;
    this.time = time;
  }

  void run() throws InterruptedException {
    SilenceDiagnosis silence = new SilenceDiagnosis(route, time);
    for (GroupListener listener : listen(settings.announce())) {
      pages.putAll(listener.pages);
      announcers.putAll(listener.announcers);
      findings.add(announcements(listener, silence));
      countRouters(listener);
    }
    settings
        .subscriptions()
        .all()
        .forEach(
            subscription -> {
              if (subscription.address() != null) {
                channels.putIfAbsent(subscription.address(), subscription.channel());
              }
            });
    for (Announcement page : pages.keySet()) {
      page.channels().stream()
          .filter(offer -> settings.subscriptions().announced(offer.name()).isPresent())
          .forEach(this::want);
    }
    SilenceDiagnosis channelSilence = new SilenceDiagnosis(route, time);
    for (GroupListener listener : listen(channels.keySet().stream().limit(MAX_JOINED).toList())) {
      findings.add(
          listener.sender == null
              ? silentChannel(listener, channelSilence)
              : heardChannel(listener));
      countRouters(listener);
    }
  }

  /** It takes seconds, so only the first silent group whose server is known gets a count. */
  private void countRouters(GroupListener listener) {
    GroupAddress group = listener.group;
    InetAddress server = group.source() != null ? group.source() : announcers.get(group.group());
    boolean silent = listener.sender == null && listener.foreign == 0;
    if (silent
        && server != null
        && !diagnosed
        && route.isNative()
        && !InterfaceCheck.isLoopback(route.name())) {
      diagnosed = true;
      RouterCheck.of(server, group).ifPresent(findings::add);
    }
  }

  private void want(Announcement.Channel offer) {
    try {
      channels.putIfAbsent(new GroupAddress(offer.group(), offer.source()), offer.name());
    } catch (IllegalArgumentException e) {
      findings.add(
          Finding.fail(
              "channel",
              offer.name() + " is announced wrongly: " + e.getMessage(),
              "evencast check -c server.toml   # at the server"));
    }
  }

  private List<GroupListener> listen(List<GroupAddress> groups) throws InterruptedException {
    if (groups.isEmpty()) {
      return List.of();
    }
    ReceptionTrial.Hearing hearing = route.listen(groups, time);
    for (String problem : hearing.problems()) {
      findings.add(
          route.isNative()
              ? Finding.fail(
                  "socket", problem, "ss -uanp   # see what holds the port; also check ulimit -n")
              : Finding.fail(
                  "relay",
                  problem,
                  "evencast check -c relay.toml   # at the relay: it must run, and allow this address and group"));
    }
    return hearing.listeners();
  }

  private Finding announcements(GroupListener listener, SilenceDiagnosis silence)
      throws InterruptedException {
    String topic = "announcements";
    if (!listener.pages.isEmpty()) {
      List<String> servers =
          listener.pages.keySet().stream().map(Announcement::server).distinct().toList();
      return Finding.ok(
          topic,
          "%s is heard %s, from %s"
              .formatted(listener.group, route, String.join(" and ", servers)));
    }
    if (listener.sender != null || listener.foreign > 0) {
      String what =
          listener.sender != null
              ? "a channel's packets"
              : "packets that are not Evencast's (TelliCast's cannot be received)";
      return Finding.fail(
          topic,
          "%s carries no announcements, only %s".formatted(listener.group, what),
          TomlText.setting("announce", "GROUP:PORT") + "   # as in the Evencast server's file");
    }
    return cause(silence, listener.group, "announce")
        .orElse(
            Finding.fail(
                topic,
                nothingOn(listener.group),
                TomlText.setting("announce", Addresses.format(listener.group.group()))
                    + "   # in server.toml. If it is so, and the server runs: "
                    + lookAtTheWire(listener.group)));
  }

  private Finding silentChannel(GroupListener listener, SilenceDiagnosis silence)
      throws InterruptedException {
    boolean direct = settings.subscriptions().directGroups().contains(listener.group);
    String text =
        channels.get(listener.group)
            + ": "
            + nothingOn(listener.group)
            + (direct ? "; a plain NORM sender is silent while idle" : ", though it is announced");
    return cause(silence, listener.group, direct ? "address" : null)
        .orElse(Finding.fail("channel", text, lookAtTheWire(listener.group)));
  }

  /** A search takes seconds, so only the first silent group gets one. */
  private Optional<Finding> cause(
      SilenceDiagnosis silence, GroupAddress group, @Nullable String key)
      throws InterruptedException {
    if (searchedForCause) {
      return Optional.empty();
    }
    searchedForCause = true;
    Optional<Finding> cause = silence.explain(group, key);
    diagnosed |= cause.isPresent();
    return cause;
  }

  private String nothingOn(GroupAddress group) {
    return "nothing arrived at %s %s in %s".formatted(group, route, Durations.format(time));
  }

  private String lookAtTheWire(GroupAddress group) {
    if (!route.isNative()) {
      return "evencast check -c relay.toml   # at the relay: it must allow the group, and hear it";
    }
    return "tcpdump -ni %s udp port %d   # packets: open the port in this host's firewall; none: ttl is too low, or a router lacks the group or fails its reverse-path check"
        .formatted(quote(route.name()), group.group().getPort());
  }

  private Finding heardChannel(GroupListener listener) {
    String channel = channels.getOrDefault(listener.group, "");
    int segment = listener.segmentSize == 0 ? Coding.DEFAULT_SEGMENT : listener.segmentSize;
    int headers = (listener.group.isIpv6() ? 40 : 20) + 8;
    int needed =
        Math.max(listener.largest, segment + Norm.DATA_HEADER + listener.integrityBytes) + headers;
    int mtu = route.isNative() ? Link.lookUp(route.name()).mtu().orElse(needed) : needed;
    String raise =
        "ip link set %s mtu %d   # or lower segment-size at the server"
            .formatted(quote(route.name()), needed);
    boolean measured = listener.sent >= ENOUGH_PACKETS && listener.ownDrops == 0;
    String loss = Shares.format(Math.rint(listener.loss() * 1000) / 1000);
    // A few may pass, by another route while the routers are still building the tree.
    if (measured && listener.loss() > 0.5 && listener.full < listener.received / 4) {
      int smaller = segment > Coding.DEFAULT_SEGMENT ? Coding.DEFAULT_SEGMENT : Coding.MIN_SEGMENT;
      return Finding.fail(
          "mtu",
          "%s: %s of the packets are lost: short ones arrive, but %s of its data packets of %d bytes"
              .formatted(
                  channel, loss, listener.full == 0 ? "none" : "only " + listener.full, needed),
          mtu < needed
              ? raise
              : "segment-size = "
                  + smaller
                  + "   # in server.toml: a hop on the way has a smaller MTU");
    }
    if (mtu < needed) {
      return Finding.warn(
          "mtu",
          "%s: data takes %s%d bytes, but the MTU %s is %d"
              .formatted(
                  channel, listener.segmentSize == 0 ? "by default " : "", needed, route, mtu),
          raise);
    }
    if (measured && listener.loss() > TOLERABLE_LOSS) {
      return Finding.warn(
          "loss",
          "%s: %s of %d packets were lost on the way".formatted(channel, loss, listener.sent),
          TomlText.setting(
                  "survive-loss", Math.min(50, (int) Math.ceil(150 * listener.loss())) + "%")
              + "   # in server.toml; or find the limiter with evencast probe");
    }
    return Finding.ok(
        "channel",
        "%s: %d packets arrived at %s %s"
            .formatted(channel, listener.received, listener.group, route));
  }
}
