package org.evencast.server.core;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.evencast.server.core.Need.Place;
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
  private record Job(Need need, int round, BitSet symbols, @Nullable BlockRead read) {
    boolean isReady() {
      return read == null || read.state != BlockRead.State.READING;
    }
  }

  /** Rounds of one urgency. A need that has moved to the other queue is skipped here. */
  private static final class Queue {
    final Place place;
    final ArrayDeque<Need> needs = new ArrayDeque<>();
    final ArrayDeque<Job> jobs = new ArrayDeque<>();

    Queue(Place place) {
      this.place = place;
    }
  }

  private final Map<Key, Need> needs = new LinkedHashMap<>();
  private final Queue normal = new Queue(Place.NORMAL);
  private final Queue spare = new Queue(Place.SPARE);
  private final ChannelPort port;
  private final LinkBudget commons;
  private final Emitter emitter;
  private final ParityPolicy policy;

  Repairs(ChannelPort port, LinkBudget commons, Emitter emitter, ParityPolicy policy) {
    this.port = port;
    this.commons = commons;
    this.emitter = emitter;
    this.policy = policy;
  }

  /**
   * A station asks for as many symbols of a block as it lacks. Returns false if its budget or the
   * queue does not reach.
   */
  boolean ask(HeardStation station, Known known, int block, BitSet asked, long seenUs, long nowNs) {
    Need need = need(known, block);
    if (need == null) {
      return false;
    }
    boolean whole = block != Need.INFO && asked.nextClearBit(0) >= need.blockLength();
    int shortfall = need.shortfall(asked, seenUs);
    if (need.fresh > 0 || shortfall > 0) {
      need.replacedByFresh.or(asked);
    }
    if (shortfall > 0) {
      if (!station.mayAdd(nowNs)) {
        return false;
      }
      owe(need, asked, shortfall, whole);
      int owed = need.fresh + need.named.cardinality();
      station.charge((long) Math.max(0, owed - need.charged) * known.object.layout().segmentSize());
      need.charged = owed;
    }
    Queue queue = station.isLimited() ? spare : normal;
    if (need.charged > 0 && need.place.compareTo(queue.place) < 0) {
      need.place = queue.place;
      need.queuedNs = nowNs;
      queue.needs.add(need);
    }
    return true;
  }

  boolean isIdle() {
    return normal.needs.isEmpty() && normal.jobs.isEmpty() && !hasSpare();
  }

  /** Whether a repair can be sent that goes ahead of new data. */
  boolean isUrgent(long nowNs) {
    return isReady(normal)
        || (isSpareReady() && nowNs - spare.jobs.element().need.queuedNs > SPARE_PATIENCE_NS);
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
      bytes = emitter.info(job.need.known.object, true);
    } else if (read.state == BlockRead.State.READY) {
      bytes = emitter.symbol(read, symbol, true);
    }
    job.symbols.clear(symbol);
    if (job.symbols.isEmpty()) {
      job.need.sent(job.round, commons.clockUs(nowNs));
      queue.jobs.remove();
      if (read != null) {
        commons.taken(read);
        commons.giveBuffer(read);
      }
    }
    return bytes;
  }

  void close() {
    for (Queue queue : new Queue[] {normal, spare}) {
      for (Job job : queue.jobs) {
        if (job.read != null) {
          commons.taken(job.read);
        }
      }
    }
  }

  private boolean hasSpare() {
    return !spare.needs.isEmpty() || !spare.jobs.isEmpty();
  }

  private void owe(Need need, BitSet asked, int shortfall, boolean whole) {
    int withMargin = shortfall + policy.margin(shortfall);
    if (whole && shortfall > need.blockLength() / 2) {
      // The source costs no coding, and covers every other station's loss as well.
      need.named.set(0, need.blockLength());
      need.fresh = Math.min(need.freshLeft(), policy.margin(need.blockLength()));
    } else if (need.fresh + shortfall <= need.freshLeft()) {
      // Fresh parity mends a different loss at each station, so the worst deficit serves them all.
      need.fresh = Math.min(need.freshLeft(), need.fresh + withMargin);
    } else {
      need.named.or(asked);
    }
  }

  private @Nullable Need need(Known known, int block) {
    Key key = new Key(known.object.number(), block);
    Need need = needs.get(key);
    if (need != null) {
      return need;
    }
    if (needs.size() == MAX_NEEDS) {
      Iterator<Map.Entry<Key, Need>> oldest = needs.entrySet().iterator();
      Map.Entry<Key, Need> entry = oldest.next();
      oldest.remove();
      if (entry.getValue().place != Place.NONE) {
        needs.put(entry.getKey(), entry.getValue());
        return null;
      }
    }
    need = new Need(known, block);
    needs.put(key, need);
    return need;
  }

  private boolean isReady(Queue queue) {
    while (!queue.needs.isEmpty()
        && (queue.jobs.isEmpty() || (queue.jobs.size() < READ_AHEAD && commons.mayReadAhead()))) {
      Need need = queue.needs.remove();
      if (need.place == queue.place) {
        queue.jobs.add(begin(need));
      }
    }
    Job first = queue.jobs.peek();
    return first != null && first.isReady();
  }

  private Job begin(Need need) {
    need.fallBackIfParityIsGone();
    BitSet symbols = (BitSet) need.named.clone();
    if (need.block == Need.INFO) {
      symbols.set(0, need.fresh);
      return new Job(need, need.beginRound(), symbols, null);
    }
    int length = need.blockLength();
    int firstFresh = need.known.freshParity(need.block);
    symbols.set(length + firstFresh, length + firstFresh + need.fresh);
    need.known.useParityUpTo(need.block, firstFresh + need.fresh);
    int firstParity = Math.max(0, symbols.nextSetBit(length) - length);
    int parity = Math.max(0, symbols.length() - length - firstParity);
    Layout layout = need.known.object.layout();
    byte[] buffer = commons.takeBuffer(layout, need.block, parity);
    BlockRead read =
        new BlockRead(need.known.object, need.block, firstParity, parity, buffer, commons.wake);
    port.read(read);
    return new Job(need, need.beginRound(), symbols, read);
  }
}
