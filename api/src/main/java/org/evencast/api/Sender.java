package org.evencast.api;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.evencast.common.host.SystemHost;
import org.evencast.server.daemon.Server;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.ServerConfig;

/** A running server: it sends the files that appear in its channels' inboxes. */
public final class Sender implements AutoCloseable {
  private static final long POLL_MS = 20;

  private final Server server;
  private volatile ServerConfig config;
  private boolean closed;

  private Sender(Server server, ServerConfig config) {
    this.server = server;
    this.config = config;
  }

  /**
   * Starts sending, beginning with what an earlier run left. An interface that is absent or down is
   * no error, but one of its {@link #problems}.
   *
   * @throws SettingsException if the settings are wrong
   * @throws IOException if the state directory or a port cannot be used
   */
  public static Sender start(Settings settings) throws IOException {
    ServerConfig config = settings.server();
    return new Sender(Settings.checked(() -> Server.start(SystemHost.INSTANCE, config)), config);
  }

  /**
   * The inbox of a channel.
   *
   * @throws SettingsException if it has no such channel
   */
  public Inbox inbox(String channel) {
    return Inbox.of(config, channel);
  }

  /**
   * The controls of a channel's queue.
   *
   * @throws SettingsException if it has no such channel
   * @throws IllegalStateException if it is closed
   */
  public synchronized QueueControl queue(String channel) throws IOException {
    requireOpen();
    return new QueueControl(server, Settings.checked(() -> config.channel(channel)).name());
  }

  /**
   * Waits until the inboxes are empty, every file has had its last pass, and then no receiver has
   * asked for a repair for {@code linger}. Receivers acknowledge nothing, so this is not proof of
   * delivery.
   *
   * @return false if {@code timeout} passed first
   * @throws IllegalStateException if it is closed
   */
  public boolean awaitSent(Duration linger, Duration timeout)
      throws IOException, InterruptedException {
    long startNs = System.nanoTime();
    while (!hasSent(linger)) {
      if (Duration.ofNanos(System.nanoTime() - startNs).compareTo(timeout) >= 0) {
        return false;
      }
      Thread.sleep(POLL_MS);
    }
    return true;
  }

  /**
   * Changes the rate, channels and stations while it runs. If it throws, nothing has changed.
   *
   * @throws SettingsException if the settings are wrong, or change a key that needs a restart
   * @throws IllegalStateException if it is closed
   */
  public synchronized void reload(Settings settings) throws IOException {
    requireOpen();
    ServerConfig wanted = settings.server();
    Settings.requireLive(Settings.checked(() -> server.apply(wanted)));
    config = wanted;
  }

  /** Why it is unhealthy, a line for each reason; empty when all is well. */
  public List<String> problems() {
    return server.problems();
  }

  /** The directory of its queue and retained files. */
  public Path stateDirectory() {
    return config.state();
  }

  /** Stops at once. What is queued, or partly sent, goes on at the next start. */
  @Override
  public synchronized void close() {
    closed = true;
    Interrupts.deferDuring(server::close);
  }

  /** It looks in the order in which a file moves, so none slips between two looks. */
  private synchronized boolean hasSent(Duration linger) throws IOException {
    requireOpen();
    for (ChannelConfig channel : config.channels()) {
      if (Inbox.holdsFiles(channel)) {
        return false;
      }
    }
    return server.hasBeenQuietFor(linger);
  }

  private void requireOpen() {
    if (closed) {
      throw new IllegalStateException("the sender is closed");
    }
  }
}
