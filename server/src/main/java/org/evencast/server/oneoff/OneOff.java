package org.evencast.server.oneoff;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.evencast.common.config.ConfigException;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.host.Host;
import org.evencast.common.host.SystemHost;
import org.evencast.common.net.HostName;
import org.evencast.common.net.Link;
import org.evencast.common.units.Rate;
import org.evencast.server.core.ChannelSender;
import org.evencast.server.core.ServerCounter;
import org.evencast.server.core.StationView;
import org.evencast.server.daemon.Channel;
import org.evencast.server.daemon.SendingRuntime;
import org.evencast.server.intake.FileArguments;
import org.evencast.server.queue.Signer;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.Coding;
import org.evencast.server.settings.Destination;
import org.evencast.server.settings.LinkConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.LocalStore;
import org.evencast.server.store.RestartWitness;
import org.evencast.server.store.Store;

/**
 * Sends some files once, from where they lie. Its queue, and the bundles that it makes of small
 * files, are in a scratch directory.
 */
public final class OneOff implements Closeable {
  /** Receivers have joined already, so the first heartbeat is all that must go ahead. */
  private static final Duration SETTLE = Duration.ofMillis(20);

  private static final long POLL_MS = 20;

  /** The last word is repeated so often, for a receiver that loses some of it. */
  private static final int LAST_HEARTBEATS = 4;

  private static final long LONGEST_FAREWELL_NS = TimeUnit.SECONDS.toNanos(1);

  /** Time for every receiver's first report, when the files take no time at all. */
  private static final long SHORTEST_NS = TimeUnit.MILLISECONDS.toNanos(250);

  private static final long LOOK_NS = TimeUnit.MILLISECONDS.toNanos(100);

  private final long startedNs = System.nanoTime();
  private final Receivers receivers = new Receivers();
  private final Store store;
  private final SendingRuntime runtime;
  private final Channel channel;
  private final OneOffFiles sources;
  private long lookedNs = startedNs;
  private long lookedPackets;

  /**
   * How a transfer went.
   *
   * @param failures a line for each file that was not sent as it is now
   * @param receivers those that were heard from
   * @param steered whether any of them could steer a rate that adapts
   */
  public record Outcome(
      long files,
      long packets,
      long repairPackets,
      List<String> failures,
      List<Receivers.Result> receivers,
      boolean steered) {}

  private OneOff(Store store, LocalStore local, SendingRuntime runtime, Channel channel) {
    this.store = store;
    this.runtime = runtime;
    this.channel = channel;
    sources = new OneOffFiles(channel, local, runtime.link().rate(), store.directory());
  }

  /** Opens the socket, or throws a message for the user. */
  public static OneOff open(Path scratch, LinkConfig link, Destination to, Coding coding)
      throws IOException {
    Optional<String> problem = Link.lookUp(link.interfaces().get(0)).problem(to.address().isIpv6());
    if (problem.isPresent()) {
      throw new ConfigException(
          problem.get() + "; this host has " + String.join(", ", Link.names()));
    }
    ChannelConfig config = OneOffFiles.channel(to, coding);
    link.checkMtu(config);
    Host host = SystemHost.INSTANCE;
    Store store =
        Store.open(
            host, scratch, new DatabaseOptions().durable(false), RestartWitness.none(host.clock()));
    try {
      // Two senders on one host must not pass for one that has restarted.
      String name = HostName.withSuffix("sender", Long.toString(ProcessHandle.current().pid()));
      LocalStore local = store.channel(name, config.name(), coding.stock());
      SendingRuntime runtime =
          new SendingRuntime(
              host,
              host.clock(),
              Catalogue.open(store.directory()),
              SendingRuntime.diskReaders(host),
              link,
              Signer.NONE,
              SETTLE);
      return new OneOff(store, local, runtime, Channel.open(runtime, local.queue(), config));
    } catch (IOException | RuntimeException e) {
      store.close();
      throw e;
    }
  }

  /** The bytes of content that have been sent. Any thread may ask. */
  public long bytesPassed() {
    return sources.asOriginal(channel.ask(ChannelSender::bytesPassed));
  }

  /** What the link may send now. Any thread may ask. */
  public Rate rate() {
    return runtime.allowedRate();
  }

  /** Waits until so many receivers are heard, or the time is up. Returns how many are. */
  public long awaitReceivers(int count, Duration limit, BooleanSupplier stopped)
      throws IOException {
    long fromNs = System.nanoTime();
    waitFor(
        () -> receivers.alive() >= count || System.nanoTime() - fromNs > limit.toNanos(), stopped);
    return receivers.alive();
  }

  /**
   * Sends the files. It goes on while any receiver is alive and getting on with them, and until no
   * repair has been asked for in {@code linger}.
   *
   * @param stopped is asked often, on the calling thread; it ends the transfer with an exception
   */
  public Outcome send(List<FileArguments.File> files, Duration linger, BooleanSupplier stopped)
      throws IOException {
    sources.queue(files, stopped);
    waitFor(() -> channel.hasBeenQuietFor(Duration.ZERO), stopped);
    long objects = channel.queueState().next().object();
    long sentNs = System.nanoTime();
    BooleanSupplier reported =
        () -> {
          look();
          return System.nanoTime() - startedNs > SHORTEST_NS
              && !receivers.anyIsWorking(objects, System.nanoTime() - sentNs);
        };
    // A receiver ends once it has all of a finished stream, so it must report before the finish.
    channel.tell(ChannelSender::hurryReports);
    waitFor(reported, stopped);
    channel.tell(ChannelSender::finish);
    long finishedNs = System.nanoTime();
    waitFor(
        () ->
            System.nanoTime() - finishedNs >= linger.toNanos()
                && channel.hasBeenQuietFor(linger)
                && reported.getAsBoolean(),
        stopped);
    long controls = channel.packets.get(ServerCounter.CONTROL_PACKETS);
    long withdrawnNs = System.nanoTime();
    channel.withdraw();
    waitFor(
        () ->
            channel.packets.get(ServerCounter.CONTROL_PACKETS) - controls >= LAST_HEARTBEATS
                || System.nanoTime() - withdrawnNs > LONGEST_FAREWELL_NS,
        stopped);
    look();
    return new Outcome(
        sources.sent(),
        channel.packets.get(ServerCounter.PACKETS),
        channel.packets.get(ServerCounter.REPAIR_PACKETS),
        sources.failures(),
        receivers.results(objects),
        receivers.anySteers());
  }

  private void look() {
    long nowNs = System.nanoTime();
    long packets =
        channel.packets.get(ServerCounter.SOURCE_PACKETS)
            + channel.packets.get(ServerCounter.REPAIR_PACKETS);
    for (StationView stuck :
        receivers.update(channel.stations(), nowNs - lookedNs, packets > lookedPackets)) {
      channel.tell(sender -> sender.dismiss(stuck));
    }
    lookedNs = nowNs;
    lookedPackets = packets;
  }

  private void waitFor(BooleanSupplier condition, BooleanSupplier stopped) throws IOException {
    while (!condition.getAsBoolean()) {
      check(stopped);
      if (System.nanoTime() - lookedNs > LOOK_NS) {
        look();
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(POLL_MS));
    }
  }

  static void check(BooleanSupplier stopped) throws IOException {
    if (stopped.getAsBoolean()) {
      throw new IOException("stopped before the transfer was over");
    }
  }

  @Override
  public void close() throws IOException {
    try (store;
        runtime) {
      channel.close();
    }
  }
}
