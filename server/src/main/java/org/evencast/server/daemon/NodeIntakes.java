package org.evencast.server.daemon;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Metrics;
import org.evencast.common.units.Rate;
import org.evencast.server.cluster.BucketContents;
import org.evencast.server.cluster.BucketObjects;
import org.evencast.server.cluster.Claims;
import org.evencast.server.cluster.ClusterView;
import org.evencast.server.intake.UploadingIntake;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.ServerConfig;
import org.jspecify.annotations.Nullable;

/** A node's intakes, which run whether or not it sends, and follow its settings. Thread-safe. */
final class NodeIntakes {
  private final UploadingIntake.Node node;
  private final SendingRuntime runtime;
  private final Bucket bucket;
  private final BucketContents contents;
  private final Metrics metrics;
  private final Map<String, NodeChannel> channels = new ConcurrentSkipListMap<>();

  /** Completes once all intakes that were stopped have ended. */
  private CompletableFuture<?> stopped = CompletableFuture.completedFuture(true);

  NodeIntakes(
      UploadingIntake.Node node,
      SendingRuntime runtime,
      Bucket bucket,
      BucketContents contents,
      Metrics metrics) {
    this.node = node;
    this.runtime = runtime;
    this.bucket = bucket;
    this.contents = contents;
    this.metrics = metrics;
  }

  synchronized void apply(ServerConfig wanted) throws IOException {
    for (NodeChannel running : List.copyOf(channels.values())) {
      if (wanted.channels().stream()
          .noneMatch(
              next ->
                  next.name().equals(running.config.name())
                      && next.inbox().equals(running.config.inbox()))) {
        stop(running);
      }
    }
    for (ChannelConfig config : wanted.channels()) {
      NodeChannel running = channels.get(config.name());
      if (running != null) {
        running.config = config;
      } else {
        channels.put(config.name(), start(config));
      }
    }
  }

  /** The counters outlast a term, since the intake counts too. */
  Counters<QueueCounter> counters(String channel) throws IOException {
    return find(channel).counters;
  }

  /** Tells a channel that is on the air of each arrival, until the feed is stopped. */
  ChannelFeed feed(Channel onAir) throws IOException {
    String name = onAir.config().name();
    find(name).onAir = onAir;
    onAir.feeder.queue.noteArrivals();
    return new ChannelFeed() {
      @Override
      public boolean isFull() {
        return fullChannels().contains(name);
      }

      @Override
      public CompletableFuture<?> stop() {
        Optional.ofNullable(channels.get(name)).ifPresent(channel -> channel.onAir = null);
        return CompletableFuture.completedFuture(true);
      }
    };
  }

  /** Some node has queued an object with this stamp. */
  void arrived(String channel, long stamp) {
    Optional.ofNullable(channels.get(channel)).ifPresent(found -> found.arrived(stamp));
  }

  void follow(ClusterView view) {
    channels.forEach((name, channel) -> channel.setQueued(view.queue(name).queued().footprint()));
  }

  void tick() {
    channels.values().forEach(channel -> channel.intake().tick());
  }

  Set<String> fullChannels() {
    return channels.values().stream()
        .filter(channel -> channel.intake().isFull())
        .map(channel -> channel.config.name())
        .collect(Collectors.toSet());
  }

  boolean areQueuesEmpty() {
    return channels.values().stream().allMatch(channel -> channel.queuedBytes == 0);
  }

  /** The result completes once no upload is under way. */
  synchronized CompletableFuture<?> stop() {
    List.copyOf(channels.values()).forEach(this::stop);
    return stopped;
  }

  private NodeChannel start(ChannelConfig config) throws IOException {
    NodeChannel channel = new NodeChannel(config);
    try {
      channel.intake = new UploadingIntake(node, channel, stopped);
    } catch (IOException e) {
      throw new IOException("Cannot use the inbox " + DiskErrors.describe(config.inbox(), e), e);
    }
    channel.exported.bind(channel.counters);
    return channel;
  }

  private void stop(NodeChannel channel) {
    channels.remove(channel.config.name());
    channel.exported.withdraw();
    stopped = CompletableFuture.allOf(stopped, channel.intake().stop());
  }

  private NodeChannel find(String channel) throws IOException {
    NodeChannel found = channels.get(channel);
    if (found == null) {
      throw new IOException("channel " + channel + " is being reloaded");
    }
    return found;
  }

  private final class NodeChannel implements UploadingIntake.Sink {
    final Counters<QueueCounter> counters = new Counters<>(QueueCounter.class);
    final Metrics exported;
    volatile ChannelConfig config;
    volatile @Nullable UploadingIntake intake;
    volatile @Nullable Channel onAir;
    volatile long queuedBytes;
    private final AtomicLong lastStamp = new AtomicLong();

    NodeChannel(ChannelConfig config) {
      this.config = config;
      exported = metrics.labelled("channel", config.name());
    }

    UploadingIntake intake() {
      return requireNonNull(intake);
    }

    void arrived(long stamp) {
      boolean isNews = lastStamp.getAndSet(stamp) != stamp;
      Channel channel = onAir;
      if (isNews && channel != null) {
        channel.feeder.queue.noteArrivals();
      }
    }

    void setQueued(long bytes) {
      queuedBytes = bytes;
      Optional.ofNullable(intake).ifPresent(UploadingIntake::queueChanged);
    }

    @Override
    public ChannelConfig config() {
      return config;
    }

    @Override
    public Rate linkRate() {
      return runtime.link().rate();
    }

    @Override
    public long queuedBytes() {
      return queuedBytes;
    }

    @Override
    public Counters<QueueCounter> counters() {
      return counters;
    }

    @Override
    public void upload(SealedObject object, Bucket.Source content) throws IOException {
      BucketObjects.put(bucket, config.name(), object, content);
      if (onAir != null) {
        contents.keep(object, content, queuedBytes);
      }
    }

    @Override
    public void concluded(Claims.Conclusion conclusion) {
      setQueued(conclusion.queuedBytes());
      if (conclusion.stamp() != 0) {
        arrived(conclusion.stamp());
      }
    }
  }
}
