package org.evencast.server.daemon;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.host.HostClock;
import org.evencast.common.keys.WarmUp;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Health;
import org.evencast.server.access.Roster;
import org.evencast.server.cluster.SharedSettings;
import org.evencast.server.cluster.WatchedBucket;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.Destination;
import org.evencast.server.settings.ServerConfig;
import org.evencast.wire.Statement;
import org.evencast.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/** Whether a node could send well, and the settings with which it would. Thread-safe. */
final class NodeFitness {
  /**
   * A node that has failed as the sender cannot tell when that is mended, so it waits this long.
   */
  private static final long FAULT_STANDS_NS = Duration.ofSeconds(30).toNanos();

  private record KnownRoster(long stamp, Set<Long> keys) {}

  private record Fault(String reason, long atNs) {}

  private final HostClock clock;
  private final ChannelSet channels;
  private final WatchedBucket bucket;
  private final Health health;

  /** It never sends. It shows whether the interface is there while the node stands by. */
  private final LinkSockets.Socket idle;

  private final String signingKey;

  /** By path. Confined to {@link #readSettings}. */
  private final Map<Path, KnownRoster> known = new HashMap<>();

  private volatile @Nullable SharedSettings settings;
  private volatile @Nullable String rosterTrouble;
  private volatile @Nullable Fault fault;

  NodeFitness(SendingRuntime runtime, ChannelSet channels, WatchedBucket bucket, Health health) {
    clock = runtime.clock;
    this.channels = channels;
    this.bucket = bucket;
    this.health = health;
    ServerConfig config = channels.config();
    Destination group = config.channels().get(0).destination();
    idle =
        runtime.loop.call(
            () -> runtime.sockets.open(runtime.link(), group, new Counters<>(ServerCounter.class)));
    // The signature of a fixed text names the key. Making one also loads the code that a takeover
    // needs.
    signingKey =
        HexFormat.of()
            .formatHex(runtime.signer.sign(Statement.KEYS, Statement.finish(new WireWriter())));
  }

  /** Reads the rosters, which may wait for a disk. */
  void readSettings() {
    ServerConfig config = channels.config();
    Map<String, Set<Long>> rosters = new HashMap<>();
    String trouble = null;
    for (ChannelConfig channel : config.channels()) {
      Path stations = channel.access().stations();
      try {
        if (stations != null) {
          rosters.put(channel.name(), keysIn(stations));
        }
      } catch (IOException e) {
        trouble =
            "channel "
                + channel.name()
                + ": stations: "
                + DiskErrors.describe(requireNonNull(stations), e);
      }
    }
    known
        .keySet()
        .retainAll(config.channels().stream().map(channel -> channel.access().stations()).toList());
    rosterTrouble = trouble;
    settings = SharedSettings.of(config, signingKey, rosters);
  }

  private Set<Long> keysIn(Path stations) throws IOException {
    long stamp = Roster.stamp(stations);
    KnownRoster roster = known.get(stations);
    if (roster == null || roster.stamp != stamp) {
      WarmUp.cipher(); // So that a takeover does not wait for it.
      roster = new KnownRoster(stamp, Roster.read(stations).names().keySet());
      known.put(stations, roster);
    }
    return roster.keys;
  }

  SharedSettings settings() {
    return requireNonNull(settings);
  }

  boolean isReady() {
    return bucket.isTried();
  }

  /** The node has failed to take over. */
  void noteFault(String reason) {
    fault = new Fault(reason, clock.nanos());
  }

  void clearFault() {
    fault = null;
  }

  /** Why it could not send well, or empty. */
  String unfitness() {
    if (!channels.byName().isEmpty()) {
      channels.byName().values().stream()
          .flatMap(served -> served.channel.outageOfLink().stream())
          .findFirst()
          .ifPresentOrElse(this::noteFault, this::clearFault);
    }
    Fault last = fault;
    String own =
        Stream.of(
                idle.sender.outage().orElse(null),
                channels.byName().isEmpty() ? rosterTrouble : null,
                last != null && clock.nanos() - last.atNs < FAULT_STANDS_NS ? last.reason : null)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
    // A sender's channels report their own trouble.
    health.update("this node could not send", channels.byName().isEmpty() ? own : null);
    String outage = bucket.outage();
    return own != null ? own : outage != null ? "bucket: " + outage : "";
  }
}
