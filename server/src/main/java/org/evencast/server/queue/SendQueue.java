package org.evencast.server.queue;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.evencast.server.core.Lane;
import org.evencast.server.core.Pass;
import org.evencast.server.queue.QueueState.Amount;
import org.evencast.server.settings.Coding;
import org.evencast.server.settings.QueuePolicy;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Description;
import org.evencast.wire.Position;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/**
 * One channel's queue. It numbers an object only when its lane has room, so that small files
 * overtake large ones while the numbers in flight stay close together.
 *
 * <pre>
 * QUEUED --> SENDING --> SENT --> RELEASED
 *   |           |          ^
 *   v           v          |
 * DROPPED    RESTING <--> REPEATING
 * </pre>
 *
 * <p>Its state is in memory, and it tells its storage of each change. After a transaction that was
 * rolled back the two differ, so the driver makes a new queue from the storage. For one thread at a
 * time.
 */
public final class SendQueue {
  // These bound the work of one transaction.
  private static final int MOST_PER_LANE = 64;
  private static final int MOST_EXPIRED_PER_LINE = 256;
  private static final int EXPIRED_INDEX_BYTES = 1 << 20;

  /** A pass that is to begin, with the object that it sends. */
  public record Admission(Pass pass, SealedObject object) {}

  /**
   * What a transaction has decided. Nothing of it may be sent before the commit.
   *
   * @param admissions in the order in which the core must get them
   */
  public record Result(List<Admission> admissions, int expiredFiles, QueueState state) {}

  private final QueueStorage storage;
  private final StreamId stream;
  private final Signer signer;
  private final LongSupplier ids;
  private final Map<Line, WaitingLine> waiting = new EnumMap<>(Line.class);
  private final PagedLine resting;

  /** By id. The room in the lanes bounds them. */
  private final Map<Long, ObjectRow> onAir = new LinkedHashMap<>();

  private Position next;
  private Position passed;
  private Position retained;
  private Amount queued;
  private Amount sent;
  private long dropped;
  private long edits;
  private boolean paused;
  private long oldestClaim;
  private QueueState state;

  /**
   * Takes the queue up from its storage.
   *
   * @param stream where new objects are numbered
   * @param ids gives an id to each bundle of expired names
   */
  public SendQueue(QueueStorage storage, StreamId stream, Signer signer, LongSupplier ids) {
    this.storage = storage;
    this.stream = stream;
    this.signer = signer;
    this.ids = ids;
    for (Line line : Line.values()) {
      waiting.put(
          line,
          new WaitingLine(most -> storage.waiting(line, most), most -> storage.newest(line, most)));
    }
    resting =
        new PagedLine(
            Comparator.comparingLong(ObjectRow::passedUs).thenComparingLong(ObjectRow::id),
            storage::resting);
    QueueStorage.Summary summary = storage.summary();
    summary.onAir().forEach(row -> onAir.put(row.id(), row));
    next = summary.next();
    passed = storage.firstUnfinished().orElse(next);
    retained = summary.retained();
    queued = summary.standing().queued();
    edits = summary.standing().edits();
    paused = summary.standing().paused();
    oldestClaim = summary.standing().oldestClaim();
    sent = summary.sent();
    dropped = summary.dropped();
    if (edits == 0) {
      expeditedLines().forEach(WaitingLine::assumeEmpty);
    }
    state = snapshot();
  }

  /** As of the latest transaction. */
  public QueueState state() {
    return state;
  }

  /** The passes that an earlier run had begun. */
  public List<Admission> resumed(Coding coding, QueuePolicy policy) {
    return onAir.values().stream()
        .map(row -> new Admission(row.pass(coding, policy), row.object()))
        .toList();
  }

  /**
   * Takes in what other nodes have added to the storage, and what operators have changed there. It
   * comes first in a transaction.
   */
  public void noticeChanges() {
    QueueStorage.Standing stored = storage.standing();
    if (stored.edits() != edits) {
      dropped = storage.summary().dropped();
      waiting.values().forEach(WaitingLine::forget);
    } else if (!stored.queued().equals(queued)) {
      List.of(Line.SMALL, Line.MEDIUM, Line.LARGE).forEach(line -> line(line).forget());
    }
    queued = stored.queued();
    edits = stored.edits();
    paused = stored.paused();
    oldestClaim = stored.oldestClaim();
  }

  /**
   * Does one transaction's work: records the news, expires what is too old, and begins as many
   * passes as the lanes have room for. So a file on an idle channel costs one commit on its way to
   * the wire, and a flood costs few more.
   */
  public Result advance(QueueNews news, QueueRules rules) {
    news.sealed.forEach(object -> add(object, Line.of(object.size()), rules.nowUs()));
    news.progress.forEach(storage::setProgress);
    news.passed.forEach((id, whole) -> endPass(id, whole, rules));
    news.removed.forEach(step -> release(step, rules.nowUs()));
    if (rules.hasFutureTimes(state)) {
      // What was queued while the clock was ahead ages from now.
      storage.restartWaiting(rules.nowUs());
      waiting.values().forEach(WaitingLine::forget);
    }
    int expiredFiles = expire(rules);
    List<Admission> admissions = new ArrayList<>();
    if (!paused) {
      for (Lane lane : List.of(Lane.SMALL, Lane.MEDIUM, Lane.LARGE)) {
        beginFirstPasses(lane, rules, admissions);
      }
      beginRepeats(rules, admissions);
    }
    state = snapshot();
    return new Result(admissions, expiredFiles, state);
  }

  private void add(SealedObject object, Line line, long nowUs) {
    ObjectRow row = ObjectRow.queued(object, nowUs);
    storage.add(row, line);
    line(line).add(row);
    queued = queued.plus(object.files(), object.size());
  }

  private void endPass(long id, boolean whole, QueueRules rules) {
    ObjectRow row = requireNonNull(onAir.remove(id)).afterPass(whole, rules);
    storage.endPass(row);
    if (row.stage() == ObjectStage.RESTING) {
      resting.add(row);
    } else {
      countAsSent(row);
    }
  }

  private void countAsSent(ObjectRow row) {
    queued = queued.minus(row.object().files(), row.object().size());
    sent = sent.plus(row.object().files(), row.object().size());
    if (row.bound().position().equals(passed)) {
      passed = storage.firstUnfinished().orElse(next);
    }
  }

  private void release(Retention.Step step, long nowUs) {
    storage.release(retained, step);
    retained = step.floor();
    dropped -= step.dropped().size();
    for (Retention.Kept object : step.released()) {
      sent = sent.minus(object.files(), object.size());
    }
    if (step.clockWasAhead()) {
      // What was sent while the clock was ahead is retained from now.
      storage.restartRetention(retained, nowUs);
      resting.forget();
    }
  }

  /** Puts one bundle of names in the place of objects that are too old, and counts its files. */
  private int expire(QueueRules rules) {
    List<BundleIndex.Entry> names = new ArrayList<>();
    long bytes = 0;
    for (Line line : Line.OF_FILES) {
      for (int i = 0; i < MOST_EXPIRED_PER_LINE && bytes <= EXPIRED_INDEX_BYTES; i++) {
        ObjectRow row = line(line).oldest();
        if (row == null
            || !rules.hasExpired(row.queuedUs())
            || names.size() + row.object().files() > BundleIndex.MAX_FILES) {
          break;
        }
        for (BundleIndex.Entry file : row.object().entries()) {
          names.add(file.asExpired());
          bytes += file.name().getBytes(UTF_8).length + BundleIndex.ENTRY_OVERHEAD;
        }
        line(line).remove(row);
        storage.setStage(row.id(), ObjectStage.DROPPED);
        queued = queued.minus(row.object().files(), row.object().size());
        dropped++;
      }
    }
    if (!names.isEmpty()) {
      add(SealedObject.ofNames(ids.getAsLong(), names), Line.EXPIRED_NAMES, rules.nowUs());
    }
    return names.size();
  }

  private void beginFirstPasses(Lane lane, QueueRules rules, List<Admission> admissions) {
    long room = rules.roomIn(lane);
    for (int i = 0; i < MOST_PER_LANE && room > 0; i++) {
      Line line = nextLine(lane, rules);
      if (line == null) {
        return;
      }
      ObjectRow row = requireNonNull(nextOf(line, rules));
      if (line != Line.EXPIRED_NAMES && rules.hasExpired(row.queuedUs())) {
        return; // The next transaction expires it.
      }
      line(line).remove(row);
      admissions.add(begin(number(row, rules.coding()), rules));
      room -= row.object().size();
    }
  }

  /** Of the lines that feed a lane, the one of the lowest rank, and then with the oldest object. */
  private @Nullable Line nextLine(Lane lane, QueueRules rules) {
    Line best = null;
    long bestId = Long.MAX_VALUE;
    for (Line line : waiting.keySet()) {
      ObjectRow head = rules.laneOf(line) == lane ? line(line).oldest() : null;
      if (head != null
          && (best == null
              || line.rank < best.rank
              || (line.rank == best.rank && head.id() < bestId))) {
        best = line;
        bestId = head.id();
      }
    }
    return best;
  }

  private @Nullable ObjectRow nextOf(Line line, QueueRules rules) {
    return rules.policy().order() == QueuePolicy.Order.NEWEST
        ? line(line).newest()
        : line(line).oldest();
  }

  private ObjectRow number(ObjectRow row, Coding coding) {
    SealedObject object = row.object();
    Description description =
        new Description(
            object.name(),
            object.size(),
            object.hash(),
            object.modifiedNs(),
            object.version(),
            stream.channelId(),
            stream.epoch(),
            next,
            object.files(),
            row.aheadUs(),
            object.expandedSize(),
            object.isResent());
    byte[] info = signer.sign(Statement.DESCRIPTION, description.encode());
    ObjectRow numbered =
        row.boundTo(new ObjectRow.Binding(next, coding.layout(object.name(), object.size()), info));
    storage.bind(numbered);
    next = numbered.end();
    return numbered;
  }

  private void beginRepeats(QueueRules rules, List<Admission> admissions) {
    long room = rules.roomIn(Lane.REPEAT);
    for (int i = 0; i < MOST_PER_LANE; i++) {
      ObjectRow row = resting.peek();
      if (row != null && row.passes() > rules.policy().repeat()) {
        // A reload has lowered the number of repeats.
        resting.remove(row);
        storage.setStage(row.id(), ObjectStage.SENT);
        countAsSent(row);
      } else if (row != null && room > 0 && rules.hasRested(row.passedUs())) {
        resting.remove(row);
        storage.setStage(row.id(), ObjectStage.REPEATING);
        admissions.add(begin(row, rules));
        room -= row.object().size();
      } else {
        return;
      }
    }
  }

  private Admission begin(ObjectRow row, QueueRules rules) {
    onAir.put(row.id(), row);
    return new Admission(row.pass(rules.coding(), rules.policy()), row.object());
  }

  private Stream<WaitingLine> expeditedLines() {
    return Stream.of(Line.EXPEDITED_SMALL, Line.EXPEDITED_MEDIUM, Line.EXPEDITED_LARGE)
        .map(this::line);
  }

  private WaitingLine line(Line line) {
    return requireNonNull(waiting.get(line));
  }

  private QueueState snapshot() {
    Map<Line, Long> heads = new EnumMap<>(Line.class);
    waiting.forEach(
        (line, objects) -> {
          ObjectRow head = objects.oldest();
          if (head != null) {
            heads.put(line, head.queuedUs());
          }
        });
    ObjectRow rester = resting.peek();
    long restingSinceUs = rester == null ? QueueState.NONE : rester.passedUs();
    long oldestId =
        Line.OF_FILES.stream()
            .map(line -> line(line).oldest())
            .filter(Objects::nonNull)
            .mapToLong(ObjectRow::id)
            .min()
            .orElse(QueueState.NONE);
    return new QueueState(
        next,
        passed,
        retained,
        queued,
        sent,
        dropped,
        heads,
        restingSinceUs,
        paused,
        Math.min(oldestId, oldestClaim));
  }
}
