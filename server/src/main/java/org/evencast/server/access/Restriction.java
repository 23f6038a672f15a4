package org.evencast.server.access;

import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.FileNames;
import org.evencast.common.keys.PacketSealer;
import org.evencast.common.keys.Seal;
import org.evencast.common.keys.SharedKey;
import org.evencast.common.net.PacketLoop;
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

  private static final long LEAST_LOOK_GAP_NS = 500_000_000;
  private static final long MOST_LOOK_GAP_NS = 5_000_000_000L;

  /** How many removed stations one change of the roster names in the log. */
  private static final int MOST_LOGGED = 100;

  private final KeyKeeper keeper;
  private volatile Roster roster;
  private volatile boolean holding;
  private volatile SharedKey key;
  private volatile @Nullable String problem;

  // Guarded by this.
  private boolean closed;
  private long stamp;
  private long lookNs = System.nanoTime();
  private @Nullable String rosterProblem;

  // Confined to the packet loop.
  private final byte[] sealed = new byte[PacketSealer.room(PacketWriter.MAX_PACKET)];
  private final NackGate nacks = new NackGate();
  private final Reporters reporters = new Reporters();
  private PacketSealer sealer;

  /** {@code roster} is as it was when the channel started. */
  public Restriction(KeyKeeper keeper, Roster roster) {
    this.keeper = keeper;
    this.roster = roster;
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

  /** On the packet loop. Marks the stations whose key has been removed. */
  public List<StationView> markRemoved(List<StationView> stations) {
    return reporters.markRemoved(stations, roster.names().keySet());
  }

  /**
   * The entitled stations that have not reported since the channel started, by their names in the
   * roster.
   */
  public List<String> unheard(PacketLoop loop) {
    Set<Long> heard = loop.call(reporters::names).keySet();
    return roster.names().entrySet().stream()
        .filter(station -> !heard.contains(station.getKey()))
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

  /** A few times a second, from one thread that may wait. */
  public synchronized void tick(ChannelAccess rules, ChannelSender sender, PacketLoop loop) {
    if (closed) {
      return;
    }
    Roster before = roster;
    look(Objects.requireNonNull(rules.stations()));
    if (!before.equals(roster)) {
      logRemovals(before, loop);
    }
    try {
      keeper.step(
          roster.stations(),
          rules,
          new Air(sender, loop),
          System.currentTimeMillis(),
          System::nanoTime);
    } catch (IOException e) {
      note(Optional.of("its keys cannot be stored, so they do not change: " + e));
      return;
    }
    String unusable =
        keeper.unusable() == 0
            ? null
            : keeper.unusable() + " of its stations' keys are not usable; make them anew";
    note(
        Optional.ofNullable(rosterProblem)
            .or(() -> roster.faults().stream().findFirst())
            .or(() -> Optional.ofNullable(unusable)));
  }

  /** Waits for a tick that is under way, so that a successor alone writes the channel's keys. */
  public synchronized void close() {
    closed = true;
  }

  private void logRemovals(Roster before, PacketLoop loop) {
    Map<Long, String> removed = new LinkedHashMap<>(before.names());
    removed.keySet().removeAll(roster.names().keySet());
    Map<Long, String> reported = removed.isEmpty() ? Map.of() : loop.call(reporters::names);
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
    long startNs = System.nanoTime();
    if (startNs - lookNs < 0) {
      return;
    }
    try {
      long now = Roster.stamp(stations);
      lookNs =
          startNs
              + Math.min(
                  MOST_LOOK_GAP_NS,
                  Math.max(LEAST_LOOK_GAP_NS, 100 * (System.nanoTime() - startNs)));
      if (now != stamp || rosterProblem != null || !roster.faults().isEmpty()) {
        roster = Roster.read(stations);
      }
      stamp = now;
      rosterProblem = null;
    } catch (IOException e) {
      rosterProblem = "its stations stay as they were: " + DiskErrors.describe(stations, e);
    }
  }

  private final class Air implements KeyKeeper.Air {
    private final ChannelSender sender;
    private final PacketLoop loop;

    Air(ChannelSender sender, PacketLoop loop) {
      this.sender = sender;
      this.loop = loop;
    }

    @Override
    public void use(SharedKey newKey) {
      PacketSealer fresh = new PacketSealer(newKey);
      loop.run(() -> sealer = fresh);
      key = newKey;
    }

    @Override
    public void show(List<byte[]> pages, Map<Long, SharedKey> nackKeys) {
      loop.run(
          () -> {
            nacks.entitle(nackKeys);
            sender.repeatKeys(pages, System.nanoTime());
          });
    }

    @Override
    public long rounds() {
      return loop.call(sender::keyRounds);
    }

    @Override
    public void release() {
      loop.run(() -> sender.hold(false));
      holding = false;
    }
  }
}
