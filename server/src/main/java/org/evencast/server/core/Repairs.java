package org.evencast.server.core;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.evencast.server.core.BlockRepair.Place;
import org.evencast.wire.Layout;
import org.jspecify.annotations.Nullable;

/** One channel's queue of repairs: what stations lack goes in, symbols come out. */
final class Repairs {
  /** Blocks whose repairs are remembered or owed. */
  private static final int MAX_NEEDS = 4096;

  private static final int READ_AHEAD = 8;

  /** A link that is never idle must still serve a limited station its budget. */
  private static final long SPARE_PATIENCE_NS = 3_000_000_000L;

  private record Key(long object, int block) {}

  /** A round that is being read or sent. An INFO needs no read. */
  private record Job(BlockRepair repair, int round, BitSet symbols, @Nullable BlockRead read) {
    boolean isReady() {
      return read == null || read.state != BlockRead.State.READING;
    }
  }

  /** Rounds of one urgency. A repair that has moved to the other queue is skipped here. */
  private static final class Queue {
    final Place place;
    final ArrayDeque<BlockRepair> waiting = new ArrayDeque<>();
    final ArrayDeque<Job> jobs = new ArrayDeque<>();

    Queue(Place place) {
      this.place = place;
    }
  }

  private final Map<Key, BlockRepair> byBlock = new LinkedHashMap<>();
  private final Queue normal = new Queue(Place.NORMAL);
  private final Queue spare = new Queue(Place.SPARE);
  private final ChannelPort port;
  private final LinkBudget budget;
  private final PacketEmitter emitter;
  private final ParityPolicy policy;

  Repairs(ChannelPort port, LinkBudget budget, PacketEmitter emitter, ParityPolicy policy) {
    this.port = port;
    this.budget = budget;
    this.emitter = emitter;
    this.policy = policy;
  }

  /**
   * A station asks for as many symbols of a block as it lacks. Returns false if its budget or the
   * queue does not reach.
   */
  boolean ask(
      HeardStation station,
      RepairableObject known,
      int block,
      BitSet asked,
      long seenUs,
      long nowNs) {
    BlockRepair repair = repair(known, block);
    if (repair == null) {
      return false;
    }
    boolean whole = block != BlockRepair.INFO && asked.nextClearBit(0) >= repair.blockLength();
    int shortfall = repair.shortfall(asked, seenUs);
    if (repair.fresh > 0 || shortfall > 0) {
      repair.replacedByFresh.or(asked);
    }
    if (shortfall > 0) {
      if (!station.mayAdd(nowNs)) {
        return false;
      }
      int segmentSize = known.object.layout().segmentSize();
      int affordable = station.affordableSymbols(segmentSize, nowNs);
      if (shortfall <= affordable) {
        owe(repair, asked, shortfall, whole);
      } else {
        BitSet part = new BitSet();
        asked.stream().limit(affordable).forEach(part::set);
        owe(repair, part, affordable, false);
      }
      int owed = repair.fresh + repair.named.cardinality();
      station.charge((long) Math.max(0, owed - repair.charged) * segmentSize);
      repair.charged = owed;
    }
    Queue queue = station.isLimited() ? spare : normal;
    if (repair.charged > 0 && repair.place.compareTo(queue.place) < 0) {
      repair.place = queue.place;
      repair.queuedNs = nowNs;
      queue.waiting.add(repair);
    }
    return true;
  }

  boolean isIdle() {
    return normal.waiting.isEmpty() && normal.jobs.isEmpty() && !hasSpare();
  }

  /** Whether a repair can be sent that goes ahead of new data. */
  boolean isUrgent(long nowNs) {
    return isReady(normal)
        || (isSpareReady() && nowNs - spare.jobs.element().repair.queuedNs > SPARE_PATIENCE_NS);
  }

  boolean isSpareReady() {
    return hasSpare() && isReady(spare);
  }

  /** Sends one packet of the most urgent ready repair; returns its bytes on the link. */
  int send(long nowNs) {
    Queue queue = isReady(normal) ? normal : spare;
    Job job = queue.jobs.element();
    BlockRead read = job.read;
    int symbol = job.symbols.nextSetBit(0);
    int bytes = 0;
    if (read == null) {
      bytes = emitter.info(job.repair.known.object, true);
    } else if (read.state == BlockRead.State.READY) {
      bytes = emitter.symbol(read, symbol, true);
    }
    job.symbols.clear(symbol);
    if (job.symbols.isEmpty()) {
      job.repair.sent(job.round, budget.clockUs(nowNs));
      queue.jobs.remove();
      if (read != null) {
        budget.taken(read);
        budget.giveBuffer(read);
      }
    }
    return bytes;
  }

  void close() {
    for (Queue queue : new Queue[] {normal, spare}) {
      for (Job job : queue.jobs) {
        if (job.read != null) {
          budget.taken(job.read);
        }
      }
    }
  }

  private boolean hasSpare() {
    return !spare.waiting.isEmpty() || !spare.jobs.isEmpty();
  }

  private void owe(BlockRepair repair, BitSet asked, int shortfall, boolean whole) {
    int withMargin = shortfall + policy.margin(shortfall);
    if (whole && shortfall > repair.blockLength() / 2) {
      // The source costs no coding, and covers every other station's loss as well.
      repair.named.set(0, repair.blockLength());
      repair.fresh = Math.min(repair.freshLeft(), policy.margin(repair.blockLength()));
    } else if (repair.fresh + shortfall <= repair.freshLeft()) {
      // Fresh parity mends a different loss at each station, so the worst deficit serves them all.
      repair.fresh = Math.min(repair.freshLeft(), repair.fresh + withMargin);
    } else {
      repair.named.or(asked);
    }
  }

  private @Nullable BlockRepair repair(RepairableObject known, int block) {
    Key key = new Key(known.object.number(), block);
    BlockRepair repair = byBlock.get(key);
    if (repair != null) {
      return repair;
    }
    if (byBlock.size() == MAX_NEEDS) {
      Iterator<Map.Entry<Key, BlockRepair>> oldest = byBlock.entrySet().iterator();
      Map.Entry<Key, BlockRepair> entry = oldest.next();
      oldest.remove();
      if (entry.getValue().place != Place.NONE) {
        byBlock.put(entry.getKey(), entry.getValue());
        return null;
      }
    }
    repair = new BlockRepair(known, block);
    byBlock.put(key, repair);
    return repair;
  }

  private boolean isReady(Queue queue) {
    while (!queue.waiting.isEmpty()
        && (queue.jobs.isEmpty() || (queue.jobs.size() < READ_AHEAD && budget.mayReadAhead()))) {
      BlockRepair repair = queue.waiting.remove();
      if (repair.place == queue.place) {
        queue.jobs.add(begin(repair));
      }
    }
    Job first = queue.jobs.peek();
    return first != null && first.isReady();
  }

  private Job begin(BlockRepair repair) {
    repair.fallBackIfParityIsGone();
    BitSet symbols = (BitSet) repair.named.clone();
    if (repair.block == BlockRepair.INFO) {
      symbols.set(0, repair.fresh);
      return new Job(repair, repair.beginRound(), symbols, null);
    }
    int length = repair.blockLength();
    int firstFresh = repair.known.freshParity(repair.block);
    symbols.set(length + firstFresh, length + firstFresh + repair.fresh);
    repair.known.useParityUpTo(repair.block, firstFresh + repair.fresh);
    int firstParity = Math.max(0, symbols.nextSetBit(length) - length);
    int parity = Math.max(0, symbols.length() - length - firstParity);
    Layout layout = repair.known.object.layout();
    byte[] buffer = budget.takeBuffer(layout, repair.block, parity);
    BlockRead read =
        new BlockRead(repair.known.object, repair.block, firstParity, parity, buffer, budget.wake);
    port.read(read);
    return new Job(repair, repair.beginRound(), symbols, read);
  }
}
