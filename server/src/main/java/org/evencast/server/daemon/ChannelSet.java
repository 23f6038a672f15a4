package org.evencast.server.daemon;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BooleanSupplier;
import org.evencast.server.access.Restriction;
import org.evencast.server.catchup.CatchUpServer;
import org.evencast.server.catchup.RetainedChannel;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.status.StalledChannels;
import org.jspecify.annotations.Nullable;

/** Starts, changes and stops a daemon's channels, so that they follow its settings. Thread-safe. */
final class ChannelSet {
  private enum Phase {
    /** It has no channels: the server is starting, or another node sends. */
    STANDBY,
    RUNNING,
    /** The process was paused, and not all channels have started again in new streams. */
    RENEWING,
    CLOSED
  }

  private final Map<String, ServedChannel> served = new ConcurrentSkipListMap<>();
  private final StalledChannels stalls = new StalledChannels();
  private final ServedChannel.Context context;
  private final @Nullable Announcements announcements;
  private final @Nullable CatchUpServer catchUp;
  private volatile ServerConfig config;
  private volatile Phase phase = Phase.STANDBY;

  /** It has no channels until {@link #goOnAir}. */
  ChannelSet(
      ServedChannel.Context context,
      ServerConfig config,
      @Nullable Announcements announcements,
      @Nullable CatchUpServer catchUp) {
    this.context = context;
    this.config = config;
    this.announcements = announcements;
    this.catchUp = catchUp;
  }

  ServerConfig config() {
    return config;
  }

  /** A live view, in the order of the names. */
  Map<String, ServedChannel> byName() {
    return Collections.unmodifiableMap(served);
  }

  /** Starts the channels. */
  synchronized void goOnAir() throws IOException {
    if (phase != Phase.CLOSED) {
      phase = Phase.RUNNING;
      apply(config);
    }
  }

  /** Stops the channels, and keeps the settings. */
  synchronized void standBy() {
    phase = phase == Phase.CLOSED ? phase : Phase.STANDBY;
    List.copyOf(served.keySet()).forEach(this::stop);
    context.arrivals().expect(Map.of());
    if (announcements != null) {
      announcements.withdraw();
    }
  }

  /** As {@link #apply}, but if a channel cannot start, the earlier settings are back in force. */
  synchronized void applyOrUndo(ServerConfig wanted) throws IOException {
    ServerConfig before = config;
    try {
      apply(wanted);
    } catch (IOException e) {
      apply(before);
      throw e;
    }
  }

  synchronized void apply(ServerConfig wanted) throws IOException {
    config = wanted;
    if (catchUp != null) {
      catchUp.configure(requireNonNull(wanted.catchUp()));
    }
    context
        .runtime()
        .configure(wanted.link(), catchUp == null ? null : catchUp.url(), wanted.stations());
    if (phase == Phase.STANDBY) {
      return;
    }
    for (ServedChannel running : List.copyOf(served.values())) {
      ChannelConfig old = running.channel.config();
      if (hasLapsed(running)
          || wanted.channels().stream()
              .noneMatch(next -> next.name().equals(old.name()) && old.canBecome(next))) {
        stop(old.name());
      }
    }
    context.arrivals().expect(wanted.expectedProducts());
    List<ChannelConfig> fresh = new ArrayList<>();
    for (ChannelConfig channel : wanted.channels()) {
      ServedChannel running = served.get(channel.name());
      if (running != null) {
        running.channel.configure(channel);
      } else {
        fresh.add(channel);
      }
    }
    // Recovery may take seconds. Channels start only after all of it, so that stations get the
    // announcement while the channels wait before their first file.
    for (ServedChannel.Recovered channel : ServedChannel.Recovered.all(context, fresh)) {
      start(channel);
    }
    if (announcements != null) {
      announcements.set(served.values().stream().map(running -> running.channel).toList());
    }
  }

  private void start(ServedChannel.Recovered channel) throws IOException {
    ServedChannel started = new ServedChannel(context, channel);
    served.put(channel.config().name(), started);
    // A node of a cluster offers its channels whether or not it sends them.
    if (catchUp != null && !started.channel.store.shared()) {
      Restriction restriction = channel.restriction();
      catchUp.offer(
          RetainedChannel.of(started.channel.store),
          restriction == null ? null : restriction::key,
          started.channel::confirmUnreadable);
    }
  }

  private void stop(String name) {
    ServedChannel running = requireNonNull(served.remove(name));
    if (catchUp != null && !running.channel.store.shared()) {
      catchUp.withdraw(RetainedChannel.of(running.channel.store));
    }
    running.close();
  }

  /** The timer's turn, once a second. It never blocks. */
  void tick() {
    served.values().forEach(ServedChannel::tick);
    context.arrivals().tick(context.runtime().workers.janitor);
    stalls.look(
        served.values().stream()
            .map(running -> running.channel.progress(config.settle()))
            .toList());
    if (announcements != null) {
      announcements.refresh();
    }
  }

  /** The janitor's turn, once a second. */
  void tidy(BooleanSupplier isDiskLow) {
    if (phase == Phase.RENEWING || served.values().stream().anyMatch(ChannelSet::hasLapsed)) {
      renewStreams();
    }
    boolean diskLow = isDiskLow.getAsBoolean();
    served.values().forEach(running -> running.tidy(config, diskLow));
  }

  /**
   * After a pause of the process, its past is as doubtful as after a restart. If a channel cannot
   * start again, as on a full disk, the next turn tries once more.
   */
  private synchronized void renewStreams() {
    if (phase == Phase.CLOSED) {
      return;
    }
    try {
      apply(config);
      context.health().clear("channels");
      phase = Phase.RUNNING;
    } catch (IOException e) {
      context.health().report("channels", String.valueOf(e.getMessage()));
      phase = Phase.RENEWING;
    }
  }

  private static boolean hasLapsed(ServedChannel running) {
    return running.channel.store.witness().hasLapsed();
  }

  StalledChannels stalls() {
    return stalls;
  }

  synchronized void close() {
    phase = Phase.CLOSED;
    List.copyOf(served.keySet()).forEach(this::stop);
  }
}
