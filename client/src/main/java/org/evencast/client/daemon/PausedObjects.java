package org.evencast.client.daemon;

import java.time.Duration;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.evencast.client.core.ReceiverCore;
import org.evencast.client.ledger.PartialObject;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.pipeline.Pipeline;
import org.evencast.client.staging.ObjectKey;
import org.evencast.common.host.HostClock;
import org.evencast.wire.Description;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/**
 * Objects that are partly in staging while nothing receives them. They count against the limits,
 * and wait for their stream or for catch-up. Confined to the packet loop.
 */
final class PausedObjects {
  /** Longer than a server's restart or a usual outage. After it, an object starts afresh. */
  private static final long LONGEST_PAUSE_NS = Duration.ofHours(1).toNanos();

  private record Entry(StreamLedger stream, PartialObject partial, long sinceNs) {}

  private final ReceiverCore receiver;
  private final Pipeline pipeline;
  private final HostClock clock;
  private final NavigableMap<ObjectKey, Entry> entries = new TreeMap<>();

  PausedObjects(ReceiverCore receiver, Pipeline pipeline, HostClock clock) {
    this.clock = clock;
    this.receiver = receiver;
    this.pipeline = pipeline;
  }

  /** Keeps an object, or removes it if the limits have no room for it. */
  void keep(StreamLedger stream, PartialObject partial) {
    take(stream, partial.object());
    if (receiver.reserve(stagingBytes(partial))) {
      entries.put(
          new ObjectKey(stream.key(), partial.object()), new Entry(stream, partial, clock.nanos()));
    } else {
      pipeline.remove(stream, partial.object());
    }
  }

  /** Hands an object over to whoever goes on with it, and frees its place in the limits. */
  @Nullable PartialObject take(StreamLedger stream, long object) {
    Entry entry = entries.isEmpty() ? null : entries.remove(new ObjectKey(stream.key(), object));
    if (entry == null) {
      return null;
    }
    receiver.unreserve(stagingBytes(entry.partial));
    return entry.partial;
  }

  /** The stream's objects from {@code from} to before {@code to}. */
  List<PartialObject> between(StreamLedger stream, long from, long to) {
    return entries
        .subMap(new ObjectKey(stream.key(), from), new ObjectKey(stream.key(), Math.max(from, to)))
        .values()
        .stream()
        .map(Entry::partial)
        .toList();
  }

  void remove(StreamLedger stream, long from, long to) {
    between(stream, from, to).forEach(partial -> remove(stream, partial.object()));
  }

  void removeUnless(Predicate<StreamId> wanted) {
    removeIf(entry -> !wanted.test(entry.stream.id()));
  }

  void expire(long nowNs) {
    removeIf(entry -> nowNs - entry.sinceNs > LONGEST_PAUSE_NS);
  }

  /** As much as the core will charge when it resumes the object. */
  private static long stagingBytes(PartialObject partial) {
    Description description = PipelineSink.descriptionOf(partial);
    return partial.layout().size() + (description == null ? 0 : description.expandedSize());
  }

  private void removeIf(Predicate<Entry> condition) {
    for (Entry entry : entries.values().stream().filter(condition).toList()) {
      remove(entry.stream, entry.partial.object());
    }
  }

  private void remove(StreamLedger stream, long object) {
    take(stream, object);
    pipeline.remove(stream, object);
  }
}
