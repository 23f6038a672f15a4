package org.evencast.bench.sim;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import org.evencast.server.queue.Line;
import org.evencast.server.queue.ObjectRow;
import org.evencast.server.queue.ObjectStage;
import org.evencast.server.queue.QueueState;
import org.evencast.server.queue.QueueState.Amount;
import org.evencast.server.queue.QueueStorage;
import org.evencast.server.queue.Retention;
import org.evencast.wire.Position;

/** A queue's storage for a server that never restarts and whose clock is right. */
final class MemoryQueueStorage implements QueueStorage {
  private final Position first;
  private final Map<Line, TreeMap<Long, ObjectRow>> waiting = new EnumMap<>(Line.class);

  /** By id, in the order in which their passes ended. */
  private final Map<Long, ObjectRow> resting = new LinkedHashMap<>();

  /** By id, in the order of their numbers. */
  private final Map<Long, Position> unfinished = new LinkedHashMap<>();

  private final List<ObjectRow> numbered = new ArrayList<>();

  MemoryQueueStorage(Position first) {
    this.first = first;
    for (Line line : Line.values()) {
      waiting.put(line, new TreeMap<>());
    }
  }

  /** Also an object that is no longer retained. */
  ObjectRow row(long number) {
    return numbered.get((int) (number - first.object()));
  }

  @Override
  public QueueStorage.Summary summary() {
    Amount none = new Amount(0, 0, 0);
    return new QueueStorage.Summary(
        first, first, new Standing(none, 0, false, QueueState.NONE), none, 0, List.of());
  }

  @Override
  public Standing standing() {
    return summary().standing();
  }

  @Override
  public List<ObjectRow> newest(Line line, int most) {
    return rowsOf(line).descendingMap().values().stream().limit(most).toList();
  }

  @Override
  public List<ObjectRow> waiting(Line line, int most) {
    return rowsOf(line).values().stream().limit(most).toList();
  }

  @Override
  public List<ObjectRow> resting(int most) {
    return resting.values().stream().limit(most).toList();
  }

  @Override
  public Optional<Position> firstUnfinished() {
    return unfinished.values().stream().findFirst();
  }

  @Override
  public void add(ObjectRow row, Line line) {
    rowsOf(line).put(row.id(), row);
  }

  @Override
  public void bind(ObjectRow row) {
    waiting.values().forEach(line -> line.remove(row.id()));
    unfinished.put(row.id(), row.bound().position());
    numbered.add(row);
  }

  @Override
  public void setStage(long id, ObjectStage stage) {
    waiting.values().forEach(line -> line.remove(id));
    resting.remove(id);
    if (stage == ObjectStage.SENT) {
      unfinished.remove(id);
    }
  }

  @Override
  public void endPass(ObjectRow row) {
    numbered.set((int) (row.bound().position().object() - first.object()), row);
    if (row.stage() == ObjectStage.RESTING) {
      resting.put(row.id(), row);
    } else {
      unfinished.remove(row.id());
    }
  }

  @Override
  public void setProgress(long id, int blocks) {}

  @Override
  public void restartWaiting(long nowUs) {}

  @Override
  public void restartRetention(Position from, long nowUs) {}

  @Override
  public void release(Position from, Retention.Step step) {}

  private NavigableMap<Long, ObjectRow> rowsOf(Line line) {
    return Objects.requireNonNull(waiting.get(line));
  }
}
