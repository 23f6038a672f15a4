package org.evencast.wire;

import java.util.ArrayList;
import java.util.List;

/**
 * How a stream follows from the earlier ones of its channel. A server that may have gone back in
 * time begins a new stream, which continues the numbers of the last one that it knows.
 *
 * @param runMs when the server took the channel up, higher for each start; 0 from release 1
 * @param first where the stream begins
 * @param replaced whether a later stream has taken over, so that this one ends at its next position
 * @param pinsStart whether stations of release 1 are told to follow it from {@code first}
 * @param ancestors oldest first. Each ends where the next begins, and the last at {@code first}
 */
public record Lineage(
    long runMs, Position first, boolean replaced, boolean pinsStart, List<Ancestor> ancestors) {
  public static final Lineage NONE = new Lineage(0, Position.START, false, false, List.of());
  public static final int MAX_ANCESTORS = 4;

  private static final int REPLACED = 1;
  private static final int SERVED = 1;
  private static final int UNBROKEN = 2;

  /**
   * An earlier stream.
   *
   * @param served whether it is still completed and repaired, if only in turns with others
   * @param unbroken whether the server is sure that nothing was sent between its end and the next
   */
  public record Ancestor(
      long epoch, Position first, Position end, boolean served, boolean unbroken) {}

  /** Whether the stream with this epoch is too old for the list, which is full. */
  public boolean stopsShortOf(long epoch) {
    return ancestors.size() == MAX_ANCESTORS && epoch < ancestors.get(0).epoch;
  }

  /**
   * Whether the server may still put an earlier stream on the air. Streams are released oldest
   * first, so one that is too old for the list has a chance only while the list's oldest is served.
   */
  public boolean mayServe(long epoch) {
    return stopsShortOf(epoch)
        ? ancestors.get(0).served
        : ancestors.stream().anyMatch(ancestor -> ancestor.epoch == epoch && ancestor.served);
  }

  /** Epochs and positions go as distances back from the stream's own, which are short. */
  WireWriter write(long epoch) {
    WireWriter writer =
        first.write(new WireWriter().number(runMs - epoch).number(replaced ? REPLACED : 0));
    long later = epoch;
    for (int i = ancestors.size() - 1; i >= 0; i--) {
      Ancestor ancestor = ancestors.get(i);
      writer
          .number(later - ancestor.epoch)
          .number(ancestor.end.object() - ancestor.first.object())
          .number(ancestor.end.file() - ancestor.first.file())
          .number((ancestor.served ? SERVED : 0) | (ancestor.unbroken ? UNBROKEN : 0));
      later = ancestor.epoch;
    }
    return writer;
  }

  static Lineage read(WireReader reader, long epoch, boolean pinsStart) throws WireException {
    long runMs = epoch + reader.number();
    boolean replaced = (reader.number() & REPLACED) != 0;
    Position first = Position.read(reader);
    List<Ancestor> ancestors = new ArrayList<>();
    long later = epoch;
    for (Position end = first; reader.hasMore(); end = ancestors.get(0).first) {
      long earlier = later - reader.number();
      Position start = new Position(end.object() - reader.number(), end.file() - reader.number());
      long flags = reader.number();
      if (earlier <= 0 || earlier == later || ancestors.size() == MAX_ANCESTORS) {
        throw new WireException("a stream's ancestors are out of range");
      }
      ancestors.add(
          0,
          new Ancestor(
              earlier,
              start.requireNotAfter(end),
              end,
              (flags & SERVED) != 0,
              (flags & UNBROKEN) != 0));
      later = earlier;
    }
    return new Lineage(runMs, first, replaced, pinsStart, List.copyOf(ancestors));
  }
}
