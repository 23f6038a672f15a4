package org.evencast.server.settings;

import java.time.Duration;
import java.util.Optional;
import org.evencast.common.config.Section;
import org.evencast.common.metrics.ArrivalWatch;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.server.core.Protection;
import org.evencast.wire.Norm;
import org.jspecify.annotations.Nullable;

/** The keys of a {@code [[channel]]}, with the defaults that the top of the file gives them. */
final class ChannelSection {
  private static final Duration LONGEST = Duration.ofDays(3650);
  private static final ByteSize LARGEST = new ByteSize(1_000_000_000_000_000L);

  final int ttl;
  final int dscp;

  private final Section top;
  private final LinkConfig link;
  private final SegmentSize segmentSize;

  ChannelSection(Section top, LinkConfig link) {
    this.top = top;
    this.link = link;
    ttl = ttl(top, Destination.DEFAULT_TTL);
    dscp = dscp(top, 0);
    segmentSize = segmentSize(top, SegmentSize.DEFAULT);
  }

  ChannelConfig read(Section section) {
    String name = section.value("name", ServerFile::name);
    GroupAddress group = section.value("address", GroupAddress::parse);
    Rate minRate = section.value("min-rate", Rate::parse, Rate.ZERO);
    Rate maxRate =
        section
            .optional("max-rate", text -> ServerFile.rate(text, ChannelConfig.LOWEST_RATE))
            .orElse(null);
    if (maxRate != null && minRate.compareTo(maxRate) > 0) {
      throw section.error("min-rate", "this is above the channel's max-rate of " + maxRate);
    }
    Destination destination =
        new Destination(
            group,
            ttl(section, ttl),
            dscp(section, dscp),
            section.bool("source-specific", Destination.isSourceSpecific(group)));
    ChannelAccess access = ChannelAccess.read(top, section);
    ChannelConfig channel =
        new ChannelConfig(
            name,
            destination,
            section.path("inbox"),
            InboxRules.read(section),
            section.integer("priority", 0, -1000, 1000),
            minRate,
            maxRate,
            coding(
                section, link.segmentSize(segmentSize(section, segmentSize), destination, access)),
            policy(section),
            access,
            duplicates(section),
            ArrivalWatch.read(section));
    if (channel.coding().stock()) {
      refuseIf(channel.coding().protection().surviveOutageNs() > 0, section, "survive-outage");
      refuseIf(channel.policy().repeat() > 0, section, "repeat");
      refuseIf(channel.access().isRestricted(), section, "stations");
      refuseIf(channel.policy().maxAge() != null, section, "max-age");
      // They would replace a new version with an old one.
      refuseIf(channel.policy().order() == QueuePolicy.Order.NEWEST, section, "order");
    }
    return channel;
  }

  private static @Nullable Duration duplicates(Section section) {
    Duration window =
        section.duration("duplicates", Duration.ZERO, Duration.ZERO, Duration.ofDays(30));
    return window.isZero() ? null : window;
  }

  private static void refuseIf(boolean used, Section section, String key) {
    if (used) {
      throw section.error(
          key, "plain NORM receivers cannot follow this; leave it out, or profile = \"norm\"");
    }
  }

  private Coding coding(Section section, int segment) {
    Protection protection =
        new Protection(
            section.value("parity", Coding::parseParity, Optional.<Double>empty()).orElse(null),
            section.value("survive-loss", Coding::parseLoss, 0.0),
            section
                .duration("survive-outage", Duration.ZERO, Duration.ZERO, Coding.LONGEST_OUTAGE)
                .toNanos());
    int longest = Coding.blockLengthFor(protection);
    int blockLength =
        section.integer("block-length", longest, Coding.MIN_BLOCK, Norm.MAX_SYMBOLS - 16);
    if (!Coding.fits(blockLength, protection)) {
      throw section.error(
          "block-length",
          "this leaves no room for the parity that the channel needs; %d does".formatted(longest));
    }
    boolean stock = section.choice("profile", Coding.Profile.EVENCAST) == Coding.Profile.NORM;
    boolean compress = section.bool("compress", false);
    refuseIf(stock && compress, section, "compress");
    return new Coding(segment, blockLength, protection, stock, compress);
  }

  private static QueuePolicy policy(Section section) {
    QueuePolicy usual = QueuePolicy.DEFAULT;
    return new QueuePolicy(
        section.size("queue-size", usual.queueSize(), new ByteSize(1), LARGEST),
        section.has("max-age")
            ? section.duration("max-age", LONGEST, Duration.ofMillis(100), LONGEST)
            : null,
        section.integer("repeat", 0, 0, QueuePolicy.MAX_REPEAT),
        section.duration("repeat-after", usual.repeatAfter(), Duration.ZERO, LONGEST),
        section.duration("retain", usual.retain(), Duration.ZERO, LONGEST),
        section.size("retain-size", usual.retainSize(), new ByteSize(0), LARGEST),
        section.choice("order", usual.order()));
  }

  private static int ttl(Section section, int fallback) {
    return section.integer("ttl", fallback, 0, 255);
  }

  private static int dscp(Section section, int fallback) {
    return section.integer("dscp", fallback, 0, 63);
  }

  private static SegmentSize segmentSize(Section section, SegmentSize fallback) {
    return section.value("segment-size", SegmentSize::parse, fallback);
  }
}
