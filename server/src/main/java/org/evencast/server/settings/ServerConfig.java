package org.evencast.server.settings;

import io.netty.util.NetUtil;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.config.FixedKeys;
import org.evencast.common.config.Section;
import org.evencast.common.http.HttpSettings;
import org.evencast.common.keys.KeyFiles;
import org.evencast.common.keys.KeyType;
import org.evencast.common.keys.OwnKey;
import org.evencast.common.metrics.ArrivalWatch;
import org.evencast.common.units.Rate;
import org.evencast.common.util.Glob;
import org.jspecify.annotations.Nullable;

/**
 * A server's settings, checked.
 *
 * @param name null to keep the name from the first start
 * @param key the file of the private key that it signs with, which only the daemon needs to read
 * @param http null for no status port
 * @param history how many files each channel lists beyond those that it retains
 * @param settle how long a channel is announced before its first file, while routers build its tree
 * @param cluster null for a lone server
 */
public record ServerConfig(
    Path state,
    @Nullable String name,
    @Nullable Path key,
    LinkConfig link,
    @Nullable Destination announce,
    @Nullable HttpSettings http,
    LossAlertConfig lossAlert,
    @Nullable CatchUpConfig catchUp,
    int history,
    Duration settle,
    List<StationRule> stations,
    List<ChannelConfig> channels,
    @Nullable ClusterConfig cluster) {

  /**
   * What an operator says of one station.
   *
   * @param station its name or address
   * @param repairRate a cap on its repairs, if any; zero refuses them
   * @param expect patterns of the channels on which it should report
   */
  public record StationRule(String station, @Nullable Rate repairRate, List<String> expect) {
    public StationRule(String station, Rate repairRate) {
      this(station, repairRate, List.of());
    }

    public boolean expects(String channel) {
      return expect.stream().anyMatch(glob -> Glob.matches(glob, channel));
    }

    public boolean isAddress() {
      return NetUtil.isValidIpV4Address(station) || NetUtil.isValidIpV6Address(station);
    }
  }

  /** The names and addresses of the stations that should report on a channel. */
  public List<String> expectedOn(String channel) {
    return stations.stream()
        .filter(rule -> rule.expects(channel))
        .map(StationRule::station)
        .distinct()
        .toList();
  }

  /** How often each channel with {@code expect-every} should send a file. */
  public Map<ArrivalWatch.Source, Duration> expectedProducts() {
    Map<ArrivalWatch.Source, Duration> expected = new LinkedHashMap<>();
    for (ChannelConfig channel : channels) {
      if (channel.expectEvery() != null) {
        expected.put(ArrivalWatch.Source.channel(channel.name()), channel.expectEvery());
      }
    }
    return expected;
  }

  /** Reads a file, or throws {@link ConfigException}. */
  public static ServerConfig load(Path file) {
    return read(ConfigFile.load(file));
  }

  public static ServerConfig read(Section top) {
    return ServerFile.read(top);
  }

  /** Reads the private key, or throws {@link ConfigException}. */
  public @Nullable OwnKey loadKey() {
    try {
      return key == null ? null : KeyFiles.readPrivate(key, KeyType.SERVER);
    } catch (IllegalArgumentException e) {
      throw new ConfigException("key: " + e.getMessage());
    }
  }

  /** Whether a file is meant for a server rather than a client. */
  public static boolean isServerFile(Section top) {
    return top.has("rate") || top.has("channel");
  }

  /** The keys in which {@code other} differs and which a running server cannot change. */
  public List<String> keysNeedingRestart(ServerConfig other) {
    FixedKeys<ServerConfig> fixed = new FixedKeys<>();
    fixed.add("state", ServerConfig::state);
    fixed.add("name", ServerConfig::name);
    fixed.add("key", ServerConfig::key);
    fixed.add("interface", config -> config.link.interfaces());
    fixed.add("offload", config -> config.link.offload());
    fixed.add("nack-address or nack-listen", config -> config.link.nackListen());
    fixed.add("announce, or its ttl or dscp", ServerConfig::announce);
    fixed.add("http or http-hosts", ServerConfig::http);
    fixed.add("cluster", ServerConfig::cluster);
    fixed.add("settle", ServerConfig::settle);
    fixed.add("catch-up", config -> config.catchUp == null ? null : config.catchUp.address());
    return fixed.differing(this, other);
  }

  /** The channel of that name, or a {@link ConfigException} that lists those there are. */
  public ChannelConfig channel(String name) {
    return channels.stream()
        .filter(channel -> channel.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new ConfigException(
                    "there is no channel \"%s\"; the channels are: %s"
                        .formatted(
                            name,
                            String.join(
                                ", ", channels.stream().map(ChannelConfig::name).toList()))));
  }
}
