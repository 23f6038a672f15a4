package org.evencast.server.access;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.FileNames;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.Worker;
import org.evencast.common.keys.PacketSealer;
import org.evencast.common.keys.Seal;
import org.evencast.common.keys.SharedKey;
import org.evencast.server.core.ChannelSender;
import org.evencast.server.core.PacketOutlet;
import org.evencast.server.core.StationView;
import org.evencast.server.settings.ChannelAccess;
import org.evencast.wire.Nack;
import org.evencast.wire.Norm;
import org.evencast.wire.PacketWriter;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one channel restricted: follows its roster, seals its packets and checks its NACKs. */
public final class Restriction {
  private static final Logger LOG = LoggerFactory.getLogger(Restriction.class);

  private static final Duration TICK = Duration.ofMillis(250);
  private static final long LEAST_LOOK_GAP_NS = 500_000_000;
  private static final long MOST_LOOK_GAP_NS = 5_000_000_000L;

  /** How many removed stations one change of the roster names in the log. */
  private static final int MOST_LOGGED = 100;

  private final HostClock clock;
  private final KeyKeeper keeper;
  private volatile Roster roster;
  private volatile Set<String> listed;
  private volatile boolean holding;
  private volatile SharedKey key;
  private volatile @Nullable String problem;

  // Guarded by this.
  private boolean closed;
  private long stamp;
  private long lookNs;
  private @Nullable String rosterProblem;

  // Confined to the packet loop.
  private final byte[] sealed = new byte[PacketSealer.room(PacketWriter.MAX_PACKET)];
  private final NackGate nacks = new NackGate();
  private final StationKeyIds reporters = new StationKeyIds();
  private PacketSealer sealer;

  /** {@code roster} is as it was when the channel started. */
  public Restriction(HostClock clock, KeyKeeper keeper, Roster roster) {
    this.clock = clock;
    lookNs = clock.nanos();
    this.keeper = keeper;
    this.roster = roster;
    listed = Set.copyOf(roster.names().values());
    key = keeper.key();
    holding = keeper.isHolding();
    sealer = new PacketSealer(key);
  }

  /** On the packet loop, before the channel's first packet. */
  public void attach(ChannelSender sender, long nowNs) {
    sender.hold(keeper.isHolding());
    nacks.refuseUpTo(sender.clockUs(nowNs));
  }

  /** On the packet loop. */
  public void send(byte[] packet, int length, PacketOutlet outlet) {
    outlet.send(sealed, sealer.seal(packet, length, sealed));
  }

  /** On the packet loop. {@code clockUs} is the channel's. */
  public Nack openNack(byte[] bytes, int offset, int length, long clockUs) throws WireException {
    Nack nack = nacks.open(bytes, offset, length, clockUs);
    reporters.heard(Seal.keyId(bytes, Norm.findSeal(bytes, offset, length)), nack);
    return nack;
  }

  /** On the packet loop. The roster's name for the key that has sealed a station's latest NACK. */
  public Optional<String> listedName(int station) {
    return reporters.keyOf(station).map(roster.names()::get);
  }

  /** On the packet loop. Whether the roster gives some key this name. */
  public boolean lists(String name) {
    return listed.contains(name);
  }

  /** On the packet loop. Marks the stations whose key has been removed. */
  public List<StationView> markRemoved(List<StationView> stations) {
    return reporters.markRemoved(stations, roster.names().keySet());
  }

  /** On the packet loop. The keys under which stations have reported since the channel started. */
  public Set<Long> heardKeys() {
    return reporters.names().keySet();
  }

  /** The entitled stations that have none of these keys, by their names in the roster. */
  public List<String> stationsWithout(Set<Long> keys) {
    return roster.names().entrySet().stream()
        .filter(station -> !keys.contains(station.getKey()))
        .map(Map.Entry::getValue)
        .toList();
  }

  /** Whether files wait until the channel's first key has been on the air. Any thread may ask. */
  public boolean isHolding() {
    return holding;
  }

  /** The key in use. Any thread may ask. */
  public SharedKey key() {
    return key;
  }

  /** What keeps stations from being added or removed. Any thread may ask. */
  public Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  /**
   * Follows the roster and the keys a few times a second, until it is closed. Each time, the packet
   * loop first counts how often the keys have been sent, and the worker then does the slow part.
   */
  public void keepKeys(
      Supplier<ChannelAccess> rules, ChannelSender sender, Executor loop, Worker worker) {
    Runnable count =
        () -> {
          Air air = new Air(sender, loop, sender.keyRounds());
          worker.execute(
              () -> {
                if (tick(rules.get(), air)) {
                  keepKeys(rules, sender, loop, worker);
                }
              });
        };
    worker.after(TICK, () -> loop.execute(count));
  }

  /** Returns false once it is closed. */
  private synchronized boolean tick(ChannelAccess rules, Air air) {
    if (closed) {
      return false;
    }
    Roster before = roster;
    look(Objects.requireNonNull(rules.stations()));
    if (!before.equals(roster)) {
      Map<Long, String> removed = new LinkedHashMap<>(before.names());
      removed.keySet().removeAll(roster.names().keySet());
      air.loop.execute(() -> logRemovals(removed));
    }
    try {
      keeper.step(roster.stations(), rules, air, clock.millis(), clock::nanos);
    } catch (IOException e) {
      note(Optional.of("its keys cannot be stored, so they do not change: " + e));
      return true;
    }
    String unusable =
        keeper.unusable() == 0
            ? null
            : keeper.unusable() + " of its stations' keys are not usable; make them anew";
    note(
        Optional.ofNullable(rosterProblem)
            .or(() -> roster.faults().stream().findFirst())
            .or(() -> Optional.ofNullable(unusable)));
    return true;
  }

  /** Waits for a tick that is under way, so that a successor alone writes the channel's keys. */
  public synchronized void close() {
    closed = true;
  }

  /** On the packet loop, which knows what the stations call themselves. */
  private void logRemovals(Map<Long, String> removed) {
    Map<Long, String> reported = removed.isEmpty() ? Map.of() : reporters.names();
    for (Map.Entry<Long, String> station :
        removed.entrySet().stream().limit(MOST_LOGGED).toList()) {
      String listed = station.getValue();
      String own = FileNames.printable(reported.getOrDefault(station.getKey(), listed));
      LOG.info(
          "Channel {}: station {} is not entitled any more; its key {} was removed",
          keeper.channel(),
          own.equals(listed) ? own : own + " (listed as " + listed + ")",
          "%012x".formatted(station.getKey()));
    }
    if (removed.size() > MOST_LOGGED) {
      LOG.info(
          "Channel {}: {} more stations were removed",
          keeper.channel(),
          removed.size() - MOST_LOGGED);
    }
  }

  private void note(Optional<String> found) {
    if (found.isPresent() && !found.equals(problem())) {
      LOG.warn("Channel {}: {}", keeper.channel(), found.get());
    }
    problem = found.orElse(null);
  }

  /** Spends about 1% of a core on it, at most. */
  private void look(Path stations) {
    long startNs = clock.nanos();
    if (startNs - lookNs < 0) {
      return;
    }
    try {
      long now = Roster.stamp(stations);
      lookNs =
          startNs
              + Math.min(
                  MOST_LOOK_GAP_NS, Math.max(LEAST_LOOK_GAP_NS, 100 * (clock.nanos() - startNs)));
      if (now != stamp || rosterProblem != null || !roster.faults().isEmpty()) {
        roster = Roster.read(stations);
        listed = Set.copyOf(roster.names().values());
      }
      stamp = now;
      rosterProblem = null;
    } catch (IOException e) {
      rosterProblem = "its stations stay as they were: " + DiskErrors.describe(stations, e);
    }
  }

  private final class Air implements KeyKeeper.Air {
    private final ChannelSender sender;
    private final Executor loop;
    private final long rounds;

    Air(ChannelSender sender, Executor loop, long rounds) {
      this.rounds = rounds;
      this.sender = sender;
      this.loop = loop;
    }

    @Override
    public void use(SharedKey newKey) {
      PacketSealer fresh = new PacketSealer(newKey);
      loop.execute(() -> sealer = fresh);
      key = newKey;
    }

    @Override
    public void show(List<byte[]> pages, Map<Long, SharedKey> nackKeys) {
      loop.execute(
          () -> {
            nacks.entitle(nackKeys);
            sender.repeatKeys(pages, clock.nanos());
          });
    }

    @Override
    public long rounds() {
      return rounds;
    }

    @Override
    public void release() {
      loop.execute(() -> sender.hold(false));
      holding = false;
    }
  }
}
