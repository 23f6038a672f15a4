package org.evencast.server.settings;

import java.net.InetAddress;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.evencast.common.config.Section;
import org.evencast.common.keys.KeyFiles;
import org.evencast.common.keys.Seal;
import org.evencast.common.net.AddressBlock;
import org.jspecify.annotations.Nullable;

/**
 * Who may read a channel, and who may ask it for repairs.
 *
 * @param allow the networks from which NACKs are taken
 * @param stations the file or directory of the entitled stations' keys; null for an open channel
 * @param rotate how long one key is used
 * @param notice how long a new key is on the air before it is used
 */
public record ChannelAccess(
    List<AddressBlock> allow, @Nullable Path stations, Duration rotate, Duration notice) {
  public static final ChannelAccess OPEN =
      new ChannelAccess(
          List.of(AddressBlock.parse("0.0.0.0/0"), AddressBlock.parse("::/0")),
          null,
          Duration.ofDays(1),
          Duration.ofSeconds(10));

  private static final Duration SHORTEST = Duration.ofSeconds(1);

  static ChannelAccess read(Section top, Section channel) {
    Path stations =
        channel.optional("stations", text -> KeyFiles.path(text, channel::resolve)).orElse(null);
    if (stations != null && !top.has("key")) {
      throw channel.error(
          "stations",
          "a restricted channel needs key, the server's own, at the top of this file; evencast keygen makes one");
    }
    for (String key : List.of("key-rotation", "key-notice")) {
      if (stations == null && channel.has(key)) {
        throw channel.error(
            key, "only a restricted channel has keys; name its stations, or leave this out");
      }
    }
    return new ChannelAccess(
        allow(channel, allow(top, OPEN.allow)),
        stations,
        channel.duration("key-rotation", OPEN.rotate, SHORTEST, Duration.ofDays(365)),
        channel.duration("key-notice", OPEN.notice, SHORTEST, Duration.ofDays(1)));
  }

  public boolean allows(InetAddress host) {
    return allow.stream().anyMatch(network -> network.contains(host));
  }

  public boolean isRestricted() {
    return stations != null;
  }

  /** What the cipher adds to each packet. */
  public int overheadBytes() {
    return isRestricted() ? Seal.BYTES : 0;
  }

  private static List<AddressBlock> allow(Section section, List<AddressBlock> fallback) {
    return section.has("allow") ? section.values("allow", AddressBlock::parse) : fallback;
  }
}
