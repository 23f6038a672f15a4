package org.evencast.server.settings;

import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.Interfaces;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Durations;
import org.evencast.common.units.Rate;
import org.evencast.common.units.Shares;
import org.evencast.wire.Checksum;
import org.evencast.wire.Norm;

/**
 * What a channel's settings imply when it sends as fast as it may and no station reports.
 *
 * @param parity the symbols that follow a full block
 * @param loneParity those that follow a file of one symbol
 * @param payload the rate that is left for the content of large files
 * @param delay from a block's first packet to its last, which a station that lost some waits for
 * @param memory what the open blocks take, at the server and at each station
 * @param repeatBacklog the files that wait for a further pass
 */
public record Forecast(
    int parity,
    int loneParity,
    Rate payload,
    Duration delay,
    ByteSize memory,
    ByteSize repeatBacklog) {

  public static Forecast of(LinkConfig link, ChannelConfig channel) {
    Coding coding = channel.coding();
    QueuePolicy policy = channel.policy();
    Rate cap = requireNonNullElse(channel.maxRate(), link.rate());
    double bytesPerSecond = Math.min(cap.bytesPerSecond(), link.rate().bytesPerSecond());
    int parity = coding.protection().unreportedParity(coding.blockLength());
    int packetBytes =
        coding.segmentSize()
            + Norm.DATA_HEADER
            + (link.hasChecksums(channel) ? Checksum.BYTES : 0)
            + channel.access().overheadBytes()
            + link.overheadBytes(channel.destination());
    double blockSeconds = (double) (coding.blockLength() + parity) * packetBytes / bytesPerSecond;
    double seconds = Math.max(blockSeconds, coding.protection().spreadNs() / 1e9);
    double payload =
        coding.blockLength() * coding.segmentSize() / blockSeconds / (1 + policy.repeat());
    return new Forecast(
        parity,
        coding.protection().unreportedParity(1),
        new Rate((long) (8 * payload)),
        Duration.ofMillis((long) Math.ceil(seconds * 1000)),
        new ByteSize((long) (seconds * bytesPerSecond)),
        new ByteSize((long) (payload * policy.repeat() * policy.repeatAfter().toMillis() / 1000)));
  }

  /**
   * The lines that {@code evencast check} prints.
   *
   * @throws ConfigException for what the server would refuse at its start
   */
  public static List<String> report(ServerConfig config) {
    LinkConfig link = config.link();
    List<String> lines = new ArrayList<>();
    lines.add(
        "Server on %s at %s, of which repairs may take %s"
            .formatted(
                String.join(" and ", link.interfaces()),
                link.rate(),
                Shares.format(link.repairShare())));
    lines.addAll(Interfaces.warnings(link.interfaces(), "server"));
    lines.add("  state:     " + config.state());
    if (config.cluster() != null) {
      lines.add("  database:  " + config.cluster().database());
      lines.add("  store:     " + config.cluster().store());
    }
    lines.add("  announce:  " + (config.announce() == null ? "off" : config.announce().address()));
    lines.add(
        "  catch-up:  "
            + (config.catchUp() == null
                ? "off"
                : Addresses.format(config.catchUp().address()) + " at " + config.catchUp().rate()));
    for (ChannelConfig channel : config.channels()) {
      link.checkMtu(channel);
      lines.add("");
      of(link, channel).describe(channel, lines);
      link.checksumWarning(channel).ifPresent(warning -> lines.add("  warning: " + warning));
    }
    return lines;
  }

  private void describe(ChannelConfig channel, List<String> lines) {
    Coding coding = channel.coding();
    QueuePolicy policy = channel.policy();
    lines.add(
        "Channel %s to %s%s"
            .formatted(
                channel.name(),
                channel.destination().address(),
                coding.stock() ? ", for plain NORM receivers" : ""));
    lines.add("  inbox:     " + channel.inbox());
    lines.add(
        "  rate:      priority %d, at least %s, at most %s"
            .formatted(
                channel.priority(),
                channel.minRate(),
                channel.maxRate() == null ? "the link's" : channel.maxRate()));
    lines.add(
        String.format(
            Locale.ROOT,
            "  overhead:  %.1f%% parity (%d for %d symbols of %d bytes; %d for a file of one symbol)%s",
            100.0 * parity / coding.blockLength(),
            parity,
            coding.blockLength(),
            coding.segmentSize(),
            loneParity,
            coding.protection().fixedShare() == null ? " while no station reports" : ""));
    lines.add("  payload:   up to " + payload);
    lines.add("  delay:     up to " + Durations.format(delay) + " until parity mends a loss");
    lines.add("  memory:    about " + memory + " of open blocks, here and at each station");
    lines.add(
        "  disk:      up to %s queued, and %s retained for %s"
            .formatted(policy.queueSize(), policy.retainSize(), Durations.format(policy.retain())));
    if (channel.duplicates() != null) {
      lines.add(
          "  one copy:  the same name and content go once in "
              + Durations.format(channel.duplicates()));
    }
    if (policy.repeat() > 0) {
      lines.add(
          "  repeat:    %d more, each after %s; up to %s wait for that"
              .formatted(policy.repeat(), Durations.format(policy.repeatAfter()), repeatBacklog));
    }
    if (repeatBacklog.compareTo(policy.queueSize()) > 0) {
      lines.add("  warning: that is more than queue-size, so the channel cannot reach its rate");
    }
  }
}
