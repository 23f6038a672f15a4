package org.evencast.server.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.evencast.server.settings.ChannelAccess;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.Coding;
import org.evencast.server.settings.Destination;
import org.evencast.server.settings.QueuePolicy;
import org.evencast.server.settings.ServerConfig;

/**
 * The settings on which a cluster's nodes should agree, because stations would notice a difference.
 * Paths, interfaces and a node's own addresses are not among them.
 *
 * @param text a line for each: what it is, a tab, and a checksum of its value
 */
public record SharedSettings(String text, long hash) {
  static final SharedSettings NONE = new SharedSettings("", 0);

  private static final String CHANNEL = "channel ";

  /**
   * Sums a node's settings up.
   *
   * @param signingKey names the public key; empty if there is none
   * @param rosters by channel, the ids of the entitled stations' keys
   */
  public static SharedSettings of(
      ServerConfig config, String signingKey, Map<String, Set<Long>> rosters) {
    Map<String, Object> values = new LinkedHashMap<>();
    values.put("rate", config.link().rate().bitsPerSecond());
    values.put("key", signingKey);
    values.put("announce", config.announce() == null ? "" : config.announce().address().group());
    for (ChannelConfig channel : config.channels()) {
      values.put(CHANNEL + channel.name(), "");
      valuesOf(channel, new TreeSet<>(rosters.getOrDefault(channel.name(), Set.of())))
          .forEach((key, value) -> values.put(key + " of " + CHANNEL + channel.name(), value));
    }
    String text =
        values.entrySet().stream()
            .map(
                entry ->
                    entry.getKey()
                        + "\t"
                        + Long.toHexString(checksum(String.valueOf(entry.getValue()))))
            .sorted()
            .collect(Collectors.joining("\n"));
    return new SharedSettings(text, checksum(text));
  }

  /** Names what differs. A setting that only one side knows of comes from another release. */
  List<String> differencesFrom(String otherText) {
    Map<String, String> own = parse(text);
    Map<String, String> other = parse(otherText);
    return Stream.concat(own.keySet().stream(), other.keySet().stream())
        .distinct()
        .filter(key -> !Objects.equals(own.get(key), other.get(key)))
        .filter(key -> key.startsWith(CHANNEL) || (own.containsKey(key) && other.containsKey(key)))
        .map(key -> key.startsWith(CHANNEL) ? "only one has " + key : key)
        .toList();
  }

  private static Map<String, Object> valuesOf(ChannelConfig channel, Set<Long> stations) {
    Coding coding = channel.coding();
    QueuePolicy policy = channel.policy();
    ChannelAccess access = channel.access();
    Destination to = channel.destination();
    Map<String, Object> values = new LinkedHashMap<>();
    values.put("address", List.of(to.address().group(), to.sourceSpecific()));
    values.put("ttl or dscp", List.of(to.ttl(), to.dscp()));
    values.put("priority", channel.priority());
    values.put("min-rate or max-rate", channel.minRate() + " " + channel.maxRate());
    values.put("segment-size", coding.segmentSize());
    values.put("block-length", coding.blockLength());
    values.put("parity", String.valueOf(coding.protection().fixedShare()));
    values.put(
        "survive-loss or survive-outage",
        coding.protection().surviveLoss() + " " + coding.protection().surviveOutageNs());
    values.put("profile", coding.stock());
    values.put("compress", coding.compress());
    values.put("queue-size", policy.queueSize().bytes());
    values.put("max-age", String.valueOf(policy.maxAge()));
    values.put("order", policy.order());
    values.put("repeat or repeat-after", List.of(policy.repeat(), policy.repeatAfter()));
    values.put("retain or retain-size", List.of(policy.retain(), policy.retainSize().bytes()));
    values.put("duplicates", String.valueOf(channel.duplicates()));
    values.put("allow", access.allow());
    values.put("stations", List.of(access.isRestricted(), stations));
    values.put("key-rotation or key-notice", List.of(access.rotate(), access.notice()));
    return values;
  }

  private static Map<String, String> parse(String text) {
    return text.lines()
        .map(line -> line.split("\t", 2))
        .collect(
            Collectors.toMap(pair -> pair[0], pair -> pair[1], (one, other) -> one, TreeMap::new));
  }

  private static long checksum(String text) {
    CRC32C crc = new CRC32C();
    crc.update(text.getBytes(UTF_8));
    return crc.getValue();
  }
}
