package org.evencast.client.publish;

import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.evencast.client.ledger.OneCopyUpkeep;
import org.evencast.client.settings.Handling;
import org.evencast.client.settings.Sorting;
import org.evencast.client.settings.Subscription;
import org.evencast.client.settings.Subscriptions;
import org.evencast.wire.StreamId;

/** Tells any thread which subscription a stream's files fall under. */
public final class StreamSubscriptions {
  private record Channel(String server, String name) {}

  /** A stock NORM sender has a new name at each start, so the map would grow without a limit. */
  private static final int MOST_BOUND = 4096;

  private final Map<Channel, Subscription> bound = new ConcurrentHashMap<>();
  private final OneCopyUpkeep oneCopy;
  private volatile Subscriptions subscriptions = new Subscriptions(List.of());

  StreamSubscriptions(OneCopyUpkeep oneCopy) {
    this.oneCopy = oneCopy;
  }

  public void subscribe(Subscriptions next) {
    subscriptions = next;
    bound.values().retainAll(next.all());
    oneCopy.subscribe(next.all(), this::of);
  }

  public List<Subscription> all() {
    return subscriptions.all();
  }

  /** The stream was heard on a group, which settles its subscription. */
  public void bind(StreamId stream, Subscription subscription) {
    if (bound.size() >= MOST_BOUND) {
      bound.clear();
    }
    bound.put(new Channel(stream.server(), stream.channel()), subscription);
  }

  /** For a stream that has not been heard since the start, the channel's name decides. */
  public Optional<Subscription> of(StreamId stream) {
    return Optional.ofNullable(bound.get(new Channel(stream.server(), stream.channel())))
        .or(() -> subscriptions.of(stream));
  }

  /** Whether the stream's files are compared with those of other feeds. */
  public boolean dropsDuplicates(StreamId stream) {
    return oneCopy.isInUse() && handling(stream).oneCopy() != null;
  }

  public Sorting sorting(StreamId stream) {
    return of(stream).map(Subscription::sorting).orElse(Sorting.NONE);
  }

  /** The destination of a file: that of its route, or else {@code own}, which is its stream's. */
  public Path destination(StreamId stream, Path own, String name) {
    return of(stream)
        .filter(subscription -> !subscription.sorting().routes().isEmpty())
        .map(subscription -> subscription.place(own, stream, name, Instant.EPOCH).top())
        .orElse(own);
  }

  public Handling handling(StreamId stream) {
    return of(stream).map(Subscription::handling).orElse(Handling.DEFAULT);
  }
}
