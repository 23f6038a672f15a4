package org.evencast.server.store;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.evencast.wire.Lineage;
import org.evencast.wire.Position;
import org.evencast.wire.StreamId;

/**
 * The streams among which a channel's numbers are divided.
 *
 * @param runMs when the channel was taken up this time, and later than any time before
 * @param spans oldest first; the last is the current stream
 */
public record StreamHistory(long runMs, List<Span> spans) {
  /** How a stream began. The database holds the names. */
  public enum Origin {
    /** As far as the server knows, it is the channel's first. */
    FIRST,
    /** After a pause in which nothing was sent. */
    PAUSE,
    /** After a time of which the server knows nothing. */
    GAP
  }

  /** The numbers from {@code first} to before {@code end} belong to this stream. */
  public record Span(StreamId id, Origin origin, Position first, Position end) {
    /** The end of the current stream. */
    static final Position OPEN = new Position(Long.MAX_VALUE, Long.MAX_VALUE);

    public boolean isCurrent() {
      return end.equals(OPEN);
    }

    public boolean isEmpty() {
      return first.object() == end.object();
    }

    /** The position, or this stream's nearest. */
    public Position clamp(Position position) {
      return position.later(first).earlier(end);
    }
  }

  public Span current() {
    return spans.get(spans.size() - 1);
  }

  /** What one of the streams tells stations, while it serves those that {@code served} accepts. */
  public Lineage lineageOf(Span span, Position retained, Predicate<Span> served) {
    int index = spans.indexOf(span);
    List<Lineage.Ancestor> ancestors = new ArrayList<>();
    for (int i = Math.max(0, index - Lineage.MAX_ANCESTORS); i < index; i++) {
      Span earlier = spans.get(i);
      ancestors.add(
          new Lineage.Ancestor(
              earlier.id.epoch(),
              earlier.first,
              earlier.end,
              served.test(earlier),
              spans.get(i + 1).origin == Origin.PAUSE));
    }
    boolean pinsStart = span.origin != Origin.FIRST && retained.object() <= span.first.object();
    return new Lineage(runMs, span.first, !span.isCurrent(), pinsStart, List.copyOf(ancestors));
  }
}
