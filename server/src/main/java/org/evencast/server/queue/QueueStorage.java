package org.evencast.server.queue;

import java.util.List;
import java.util.Optional;
import org.evencast.server.queue.QueueState.Amount;
import org.evencast.wire.Position;

/**
 * Keeps one channel's queue across restarts. It decides nothing. The driver of a {@link SendQueue}
 * puts a transaction around each use of it, in which reads see the earlier writes.
 */
public interface QueueStorage {
  /**
   * Where the queue stands. See {@link QueueState}.
   *
   * @param onAir the objects whose pass has begun and not ended, in the order of their numbers
   */
  record Summary(
      Position next,
      Position retained,
      Standing standing,
      Amount sent,
      long dropped,
      List<ObjectRow> onAir) {}

  /**
   * What others than the {@link SendQueue} may change.
   *
   * @param queued what has not had its last pass
   * @param edits how often operators have changed the queue
   * @param oldestClaim the lowest id that a node is yet to upload, or {@link QueueState#NONE}
   */
  record Standing(Amount queued, long edits, boolean paused, long oldestClaim) {}

  Summary summary();

  Standing standing();

  /** The first objects of a line, by id. */
  List<ObjectRow> waiting(Line line, int most);

  /** The last objects of a line, the newest first. */
  List<ObjectRow> newest(Line line, int most);

  /** The first objects that wait for a repeat, by the end of their last pass and then by id. */
  List<ObjectRow> resting(int most);

  /** The lowest numbered object that has not had its last pass. */
  Optional<Position> firstUnfinished();

  void add(ObjectRow row, Line line);

  /**
   * Keeps an object's binding, with the object as {@code SENDING} and its end as the next number.
   */
  void bind(ObjectRow row);

  void setStage(long id, ObjectStage stage);

  void setProgress(long id, int blocks);

  /** Keeps all that changes when a pass ends. */
  void endPass(ObjectRow row);

  /** Objects that were queued later than {@code nowUs} count as queued then. */
  void restartWaiting(long nowUs);

  /**
   * Objects from this number on, whose pass ended later than {@code nowUs}, count as passed then.
   */
  void restartRetention(Position from, long nowUs);

  /** Forgets the step's dropped objects, and raises the retention's floor from {@code from}. */
  void release(Position from, Retention.Step step);
}
