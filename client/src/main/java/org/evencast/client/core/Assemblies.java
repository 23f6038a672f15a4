package org.evencast.client.core;

import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongPredicate;
import org.evencast.common.metrics.Counters;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Layout;
import org.evencast.wire.WireReader;
import org.jspecify.annotations.Nullable;

/** The objects that one stream waits for: which they are, which are begun, and how each ends. */
final class Assemblies {
  private static final long SECOND_NS = 1_000_000_000;

  /** A set of numbers that serves only as a hint forgets its oldest runs past this. */
  private static final int MAX_HINT_RUNS = 4096;

  private static final int MAX_MISMATCHES = 3;

  /** Objects that are neither settled nor given up, up to infinity. */
  final Ranges open;

  long completed;
  long abandoned;

  /** The open objects and those given up, which a file list may have news of. */
  private final Ranges unsettled;

  private final LongObjectMap<Assembly> begun = new LongObjectHashMap<>();
  private final LongObjectMap<Integer> mismatches = new LongObjectHashMap<>();
  private final Map<Cause, Ranges> setbacks = new EnumMap<>(Cause.class);
  private final StreamPort port;
  private final SenderState sender;
  private final LongPredicate nacksAreAnswered;
  private final ReceiverResources resources;
  private final Counters<ClientCounter> counters;
  private @Nullable Assembly latest;
  private boolean closed;

  /** {@code nacksAreAnswered} is given the time. */
  Assemblies(
      Resume resume,
      StreamPort port,
      SenderState sender,
      LongPredicate nacksAreAnswered,
      ReceiverResources resources,
      Counters<ClientCounter> counters) {
    this.port = port;
    this.sender = sender;
    this.nacksAreAnswered = nacksAreAnswered;
    this.resources = resources;
    this.counters = counters;
    open = resume.wanted().copy();
    open.add(resume.next(), WireReader.MAX_NUMBER);
    unsettled = open.copy();
  }

  @Nullable Assembly find(long number) {
    if (latest == null || latest.number != number) {
      latest = begun.get(number);
    }
    return latest;
  }

  Collection<Assembly> all() {
    return List.copyOf(begun.values());
  }

  boolean isUnsettled(long number) {
    return unsettled.contains(number);
  }

  /** The objects past the first open one that have been given up. */
  Ranges givenUpPastFloor() {
    Ranges objects = unsettled.within(open.next(0), WireReader.MAX_NUMBER);
    objects.removeAll(open);
    return objects;
  }

  boolean isClosed() {
    return closed;
  }

  /** Begins an object, if the limits allow. */
  @Nullable Assembly begin(long number, Layout layout, long nowNs) {
    Cause obstacle =
        port.isCongested() ? Cause.DISK_ERROR : resources.staging().makeRoom(layout.size(), nowNs);
    if (obstacle != null) {
      setBack(number, obstacle);
      return null;
    }
    return resume(new Resume.Partial(number, layout, null, new Ranges(), Map.of()), nowNs);
  }

  Assembly resume(Resume.Partial partial, long nowNs) {
    ObjectSink sink = port.stage(partial.object(), partial.layout());
    Assembly assembly = new Assembly(this, partial, sink, resources, nowNs);
    begun.put(assembly.number, assembly);
    return assembly;
  }

  /** Remembers why an object is late, in case it is never complete. The latest cause counts. */
  void setBack(long number, Cause cause) {
    setbacks.values().forEach(earlier -> earlier.remove(number));
    Ranges numbers = setbacks.computeIfAbsent(cause, unused -> new Ranges());
    numbers.add(number);
    trim(numbers);
  }

  /** The object is published, or not wanted. */
  void settle(long number) {
    completed++;
    conclude(number);
  }

  /** The object has arrived, but not all of its files could be published. */
  void refuse(long number) {
    abandoned++;
    conclude(number);
  }

  private void conclude(long number) {
    Assembly assembly = remove(number);
    if (assembly != null && assembly.isFinishing()) {
      assembly.free();
    } else if (assembly != null) {
      assembly.discard();
    }
    stopAwaiting(number, number + 1);
    unsettled.remove(number);
    trim(unsettled);
  }

  /** What was staged is of no use. The object stays open, unless it keeps failing its checks. */
  void spoil(long number, Cause cause) {
    Assembly assembly = remove(number);
    if (assembly == null) {
      return;
    }
    assembly.discard();
    setBack(number, cause);
    if ((cause == Cause.HASH_MISMATCH || cause == Cause.BAD_FRAME)
        && mismatches.merge(number, 1, Integer::sum) >= MAX_MISMATCHES
        && number < sender.passed()) {
      giveUp(number, number + 1, cause);
    }
  }

  /** Drops what was staged, as if no packet had come. */
  void reset(long number) {
    Assembly assembly = remove(number);
    if (assembly != null) {
      assembly.discard();
    }
  }

  void park(Block block) {
    counters.increment(ClientCounter.BLOCKS_PARKED);
    block.assembly.park(block);
  }

  /** Called by the limits. Returns false if the object must stay. */
  boolean evict(Assembly assembly, Cause limit, long nowNs) {
    if (!isExpendable(assembly, nowNs)) {
      return false;
    }
    counters.increment(ClientCounter.EVICTIONS);
    reset(assembly.number);
    setBack(assembly.number, limit);
    if (assembly.number < sender.passed()) {
      giveUp(assembly.number, assembly.number + 1, limit);
    }
    return true;
  }

  /** Gives up the open objects of a range, but for those that are being published. */
  void giveUp(long from, long to, Cause cause) {
    for (long number = open.next(from); number < to; number = open.next(number)) {
      long end = Math.min(to, open.nextAbsent(number));
      Assembly assembly = begun.get(number);
      if (assembly != null && assembly.isFinishing()) {
        number++;
        continue;
      }
      end = assembly != null ? number + 1 : Math.min(end, nextBegun(number, end));
      // A run ends where its cause changes, and an earlier setback is the truer cause.
      Cause actual = cause;
      for (Map.Entry<Cause, Ranges> setback : setbacks.entrySet()) {
        boolean applies = setback.getValue().contains(number);
        actual = applies ? setback.getKey() : actual;
        Ranges numbers = setback.getValue();
        end = Math.min(end, applies ? numbers.nextAbsent(number) : numbers.next(number));
      }
      release(number, port.canCatchUp());
      stopAwaiting(number, end);
      abandoned += end - number;
      port.gaveUp(number, end, actual);
    }
  }

  /** Stops waiting for a range without telling the ledger. */
  void forget(long from, long to) {
    for (Assembly assembly : all()) {
      if (assembly.number >= from && assembly.number < to && !assembly.isFinishing()) {
        reset(assembly.number);
      }
    }
    stopAwaiting(from, to);
  }

  void reopen(long from, long to) {
    open.add(from, to);
  }

  /** Lets go of every object. With {@code keep}, what has arrived stays in staging. */
  void close(boolean keep) {
    closed = true;
    all().forEach(assembly -> release(assembly.number, keep));
  }

  /** The first begun object from {@code from} on; {@code to} if there is none before that. */
  long nextBegun(long from, long to) {
    if (to - from <= begun.size()) {
      long number = from;
      while (number < to && !begun.containsKey(number)) {
        number++;
      }
      return number;
    }
    long first = to;
    for (LongObjectMap.PrimitiveEntry<Assembly> entry : begun.entries()) {
      first = entry.key() >= from ? Math.min(first, entry.key()) : first;
    }
    return first;
  }

  /** How many objects before {@code end} are open. */
  long openBefore(long end) {
    long count = 0;
    for (int run = 0; run < open.runs() && open.start(run) < end; run++) {
      count += Math.min(end, open.end(run)) - open.start(run);
    }
    return count;
  }

  /** An object that is still arriving, or being repaired, is worth more than a new one. */
  private boolean isExpendable(Assembly assembly, long nowNs) {
    if (assembly.number < sender.next() && nacksAreAnswered.test(nowNs)) {
      return assembly.idleNs(nowNs) > 10 * SECOND_NS;
    }
    return assembly.idleNs(nowNs) > 2 * SECOND_NS
        || (!assembly.isDescribed() && nowNs - assembly.begunNs > SECOND_NS)
        || sender.blocksSent(assembly.number) == Integer.MAX_VALUE;
  }

  private void release(long number, boolean keep) {
    Assembly assembly = remove(number);
    if (assembly == null) {
      return;
    }
    if (assembly.isFinishing()) {
      assembly.free();
    } else if (keep) {
      assembly.leave();
    } else {
      assembly.discard();
    }
  }

  private @Nullable Assembly remove(long number) {
    latest = null;
    return begun.remove(number);
  }

  private void stopAwaiting(long from, long to) {
    open.remove(from, to);
    setbacks.values().forEach(numbers -> numbers.remove(from, to));
    if (!mismatches.isEmpty()) {
      mismatches.keySet().removeIf(number -> number >= from && number < to);
    }
  }

  private static void trim(Ranges hint) {
    if (hint.runs() > MAX_HINT_RUNS) {
      hint.remove(hint.start(0), hint.end(MAX_HINT_RUNS / 4));
    }
  }
}
