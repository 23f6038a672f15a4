package org.evencast.api;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.evencast.client.daemon.Client;
import org.evencast.client.daemon.ClientOptions;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.host.SystemHost;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** A running station: it puts the files of its subscribed channels into their directories. */
public final class Receiver implements AutoCloseable {
  private final Client client;
  private final Path state;
  private final @Nullable Notifier notifier;
  private boolean closed;

  private Receiver(Client client, Path state, @Nullable Notifier notifier) {
    this.client = client;
    this.state = state;
    this.notifier = notifier;
  }

  /**
   * Starts receiving. A file that is queued after this returns is this station's to receive. An
   * interface or directory that cannot be used yet is no error, but one of its {@link #problems}.
   *
   * @throws SettingsException if the settings are wrong
   * @throws IOException if the state directory or a port cannot be used
   */
  public static Receiver start(Settings settings) throws IOException {
    return open(settings.client(), null);
  }

  /** As {@link #start(Settings)}, and tells the listener of each delivery and loss. */
  public static Receiver start(Settings settings, Listener listener) throws IOException {
    ClientSettings read = settings.client();
    return open(read, new Notifier(read.state(), listener));
  }

  private static Receiver open(ClientSettings settings, @Nullable Notifier notifier)
      throws IOException {
    if (settings.keys().trust().isEmpty()) {
      LoggerFactory.getLogger(Receiver.class)
          .warn(
              "No trust keys are set: this station publishes files from anyone who can reach its groups");
    }
    ClientOptions options =
        notifier == null ? new ClientOptions() : new ClientOptions().listener(notifier);
    Client client = Settings.checked(() -> Client.start(SystemHost.INSTANCE, settings, options));
    try {
      if (notifier != null) {
        client.supervisor().extend(() -> notifier.start(client.firstCursor()));
      }
    } catch (IOException | RuntimeException e) {
      client.close();
      throw e;
    }
    return new Receiver(client.ready().join(), settings.state(), notifier);
  }

  /**
   * Changes the subscriptions while it runs. If it throws, nothing has changed.
   *
   * @throws SettingsException if the settings are wrong, or change a key that needs a restart
   * @throws IllegalStateException if it is closed
   */
  public synchronized void reload(Settings settings) throws IOException {
    if (closed) {
      throw new IllegalStateException("the receiver is closed");
    }
    Settings.requireLive(client.apply(settings.client()));
  }

  /** Why it is unhealthy, a line for each reason; empty when all is well. */
  public List<String> problems() {
    return client.problems();
  }

  /** The directory of its ledger and incomplete files. */
  public Path stateDirectory() {
    return state;
  }

  /**
   * Publishes what is complete, and keeps the rest for the next start. The listener gets five
   * seconds to catch up, and is then interrupted. It may itself call this.
   */
  @Override
  public void close() {
    Interrupts.deferDuring(
        () -> {
          stopReceiving();
          // Outside the lock, for the listener may be waiting for it.
          if (notifier != null) {
            notifier.stop();
          }
        });
  }

  private synchronized void stopReceiving() {
    closed = true;
    client.close();
  }
}
