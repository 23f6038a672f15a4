package org.evencast.server.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.evencast.common.config.Section;
import org.evencast.common.http.HttpSettings;
import org.evencast.common.keys.KeyFiles;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.Interfaces;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.common.util.Glob;
import org.evencast.server.adapt.Audience;
import org.evencast.server.core.LinkSettings;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/** The keys of a server's configuration file, their defaults, and the rules between them. */
final class ServerFile {
  private static final int MAX_CHANNELS = 1000;
  private static final String DEFAULT_HTTP = "127.0.0.1:8470";
  private static final Duration SHORTEST_BURST = Duration.ofNanos(100_000);
  private static final Duration LONGEST_BURST = Duration.ofMillis(20);

  private final Section top;

  private ServerFile(Section top) {
    this.top = top;
  }

  static ServerConfig read(Section top) {
    return new ServerFile(top).server();
  }

  private ServerConfig server() {
    Path state = top.path("state", "state");
    LinkConfig link = link();
    ChannelSection channels = new ChannelSection(top, link);
    Destination announce =
        top.optional("announce", GroupAddress::parse)
            .map(group -> new Destination(group, channels.ttl, channels.dscp, false))
            .orElse(null);
    List<Section> sections = top.sections("channel");
    List<Section> stations = top.sections("station");
    ServerConfig config =
        new ServerConfig(
            state,
            top.optional("name", ServerFile::name).orElse(null),
            top.optional("key", text -> KeyFiles.path(text, top::resolve)).orElse(null),
            link,
            announce,
            HttpSettings.read(top, DEFAULT_HTTP),
            LossAlertConfig.read(top),
            catchUp(link),
            top.integer("history", 50_000, 0, 100_000_000),
            top.duration("settle", Duration.ofSeconds(1), Duration.ZERO, Duration.ofMinutes(1)),
            stations.stream().map(ServerFile::station).toList(),
            sections.stream().map(channels::read).toList(),
            ClusterConfig.read(top));
    top.rejectUnknownKeys();
    checkChannels(config, sections);
    checkExpected(config, stations);
    return config;
  }

  private LinkConfig link() {
    Rate rate = top.value("rate", ServerFile::rate);
    double repairShare = top.share("repair-share", LinkSettings.DEFAULT_REPAIR_SHARE);
    Duration burst =
        top.duration("burst", LinkSettings.DEFAULT_BURST, SHORTEST_BURST, LONGEST_BURST);
    boolean adapt = top.bool("adapt", false);
    InetSocketAddress nackAddress = top.socket("nack-address").orElse(null);
    if (nackAddress != null
        && (nackAddress.getAddress().isAnyLocalAddress() || nackAddress.getPort() == 0)) {
      throw top.error("nack-address", "stations send to this, so it needs a real address and port");
    }
    InetSocketAddress nackListen = top.socket("nack-listen").orElse(nackAddress);
    return new LinkConfig(
        Interfaces.read(top, true),
        new LinkSettings(
            rate.bitsPerSecond(), repairShare, burst.toNanos(), adapt, Audience.SERVICE),
        (int)
            top.size(
                    "link-overhead",
                    new ByteSize(LinkConfig.ETHERNET_HEADER),
                    new ByteSize(0),
                    new ByteSize(500))
                .bytes(),
        top.bool("offload", true),
        nackAddress,
        nackListen);
  }

  private @Nullable CatchUpConfig catchUp(LinkConfig link) {
    Optional<InetSocketAddress> address = top.socket("catch-up");
    String url = top.optional("catch-up-url", ServerFile::url).orElse(null);
    Rate rate = top.value("catch-up-rate", ServerFile::rate, link.rate());
    int connections = top.integer("catch-up-connections", 64, 1, 10_000);
    if (address.isEmpty() && url != null) {
      throw top.error(
          "catch-up-url", "this needs catch-up, the address on which the server listens");
    }
    return address.map(at -> new CatchUpConfig(at, url, rate, connections)).orElse(null);
  }

  private static ServerConfig.StationRule station(Section section) {
    Optional<String> name = section.optional("name", ServerFile::name);
    Optional<String> address =
        section.optional("address", Addresses::parseHost).map(Addresses::format);
    if (name.isPresent() == address.isPresent()) {
      throw section.error("name", "give a station either its name or its address");
    }
    boolean repairs = section.bool("repair", true);
    Optional<Rate> cap = section.optional("repair-rate", Rate::parse);
    List<String> expect = section.strings("expect", List.of()).stream().map(String::strip).toList();
    if (repairs && cap.isEmpty() && !section.has("expect")) {
      throw section.error(
          "repair-rate",
          "give a station a repair-rate, or repair = false, or the channels to expect it on");
    }
    return new ServerConfig.StationRule(
        name.or(() -> address).orElseThrow(), repairs ? cap.orElse(null) : Rate.ZERO, expect);
  }

  /** A misspelt pattern would mean an alarm that never comes. */
  private static void checkExpected(ServerConfig config, List<Section> stations) {
    for (int i = 0; i < stations.size(); i++) {
      for (String glob : config.stations().get(i).expect()) {
        if (config.channels().stream().noneMatch(channel -> Glob.matches(glob, channel.name()))) {
          throw stations.get(i).error("expect", "no channel matches \"" + glob + "\"");
        }
      }
    }
  }

  private void checkChannels(ServerConfig config, List<Section> sections) {
    if (sections.isEmpty() || sections.size() > MAX_CHANNELS) {
      throw top.error(
          "channel", "a server needs from 1 to " + MAX_CHANNELS + " [[channel]] sections");
    }
    long guaranteed = 0;
    for (int i = 0; i < sections.size(); i++) {
      Section section = sections.get(i);
      ChannelConfig channel = config.channels().get(i);
      InetSocketAddress group = channel.destination().address().group();
      guaranteed += channel.minRate().bitsPerSecond();
      if (guaranteed > config.link().rate().bitsPerSecond()) {
        throw section.error(
            "min-rate",
            "the channels' min-rates add up to more than the rate of " + config.link().rate());
      }
      if (channel.destination().sourceSpecific() && config.link().interfaces().size() > 1) {
        throw section.error(
            "address",
            "a source-specific channel has one source, so it cannot leave by two interfaces");
      }
      if (config.announce() != null && config.announce().address().group().equals(group)) {
        throw section.error(
            "address", "this is the announce address; give the channel one of its own");
      }
      if (overlap(channel.inbox(), config.state().resolve("store"))
          || config.state().startsWith(channel.inbox())) {
        throw section.error(
            "inbox", "this overlaps the state directory, whose files would be sent");
      }
      for (ChannelConfig other : config.channels().subList(0, i)) {
        if (other.name().equalsIgnoreCase(channel.name())) {
          throw section.error("name", "there is already a channel \"" + other.name() + "\"");
        }
        if (other.destination().address().group().equals(group)) {
          throw section.error("address", "channel " + other.name() + " has this address too");
        }
        if (overlap(other.inbox(), channel.inbox())) {
          throw section.error("inbox", "this overlaps the inbox of channel " + other.name());
        }
      }
    }
  }

  private static boolean overlap(Path one, Path other) {
    return one.startsWith(other) || other.startsWith(one);
  }

  private static Rate rate(String text) {
    return rate(text, LinkConfig.LOWEST_RATE);
  }

  static Rate rate(String text, Rate least) {
    Rate rate = Rate.parse(text);
    if (rate.compareTo(least) < 0) {
      throw new IllegalArgumentException(rate + " is too low: the least is " + least);
    }
    return rate;
  }

  static String name(String text) {
    if (!StreamId.isValidName(text.strip())) {
      throw new IllegalArgumentException(
          "a name has 1 to "
              + StreamId.MAX_NAME
              + " bytes, no slash or backslash, and no dot in front");
    }
    return text.strip();
  }

  private static String url(String text) {
    String url = text.strip().replaceFirst("/+$", "");
    URI uri = URI.create(url);
    if (!url.matches("https?://[^?#@]+")
        || uri.getHost() == null
        || url.getBytes(UTF_8).length > Status.MAX_URL) {
      throw new IllegalArgumentException(
          "write this like \"http://cache.example.org:8472\", in at most "
              + Status.MAX_URL
              + " bytes");
    }
    return url;
  }
}
