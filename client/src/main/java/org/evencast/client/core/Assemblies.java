package org.evencast.client.core;

import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.evencast.common.metrics.Counters;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Layout;
import org.evencast.wire.WireReader;
import org.jspecify.annotations.Nullable;

/** The objects that one stream waits for: which they are, which are begun, and how each ends. */
final class Assemblies {
  /** What the stream knows about an object that the limits would like to evict. */
  interface Prospects {
    boolean isExpendable(Assembly assembly, long nowNs);

    /** Whether nothing of it will come again unless it is asked for. */
    boolean isPassed(long object);
  }

  /** A set of numbers that serves only as a hint forgets its oldest runs past this. */
  private static final int MAX_HINT_RUNS = 4096;

  private static final int MAX_MISMATCHES = 3;

  /** Objects that are neither settled nor given up, up to infinity. */
  final Ranges open;

  /** Those, and the ones given up: the objects that a file list may have news of. */
  final Ranges unnamed;

  long completed;
  long abandoned;

  private final LongObjectMap<Assembly> begun = new LongObjectHashMap<>();
  private final LongObjectMap<Integer> mismatches = new LongObjectHashMap<>();
  private final Map<Cause, Ranges> setbacks = new EnumMap<>(Cause.class);
  private final StreamPort port;
  private final Prospects prospects;
  private final ReceiverResources commons;
  private final Counters<ClientCounter> counters;
  private @Nullable Assembly latest;

  Assemblies(
      Resume resume,
      StreamPort port,
      Prospects prospects,
      ReceiverResources commons,
      Counters<ClientCounter> counters) {
    this.port = port;
    this.prospects = prospects;
    this.commons = commons;
    this.counters = counters;
    open = resume.wanted().copy();
    open.add(resume.next(), WireReader.MAX_NUMBER);
    unnamed = open.copy();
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

  /** Begins an object, if the limits allow. */
  @Nullable Assembly begin(long number, Layout layout, long nowNs) {
    Cause obstacle =
        port.isCongested() ? Cause.DISK_ERROR : commons.room().makeRoom(layout.size(), nowNs);
    if (obstacle != null) {
      setBack(number, obstacle);
      return null;
    }
    return resume(new Resume.Partial(number, layout, null, new Ranges(), Map.of()), nowNs);
  }

  Assembly resume(Resume.Partial partial, long nowNs) {
    ObjectSink sink = port.stage(partial.object(), partial.layout());
    Assembly assembly = new Assembly(this, partial, sink, commons, nowNs);
    begun.put(assembly.number, assembly);
    return assembly;
  }

  /** Remembers why an object is late, in case it is never complete. */
  void setBack(long number, Cause cause) {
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
    if (assembly != null && assembly.finishing) {
      assembly.free();
    } else if (assembly != null) {
      assembly.discard();
    }
    close(number, number + 1);
    unnamed.remove(number);
    trim(unnamed);
  }

  /** What was staged is of no use. The object stays open, unless it keeps failing its hash. */
  void spoil(long number, Cause cause) {
    Assembly assembly = remove(number);
    if (assembly == null) {
      return;
    }
    assembly.discard();
    setBack(number, cause);
    if (cause == Cause.HASH_MISMATCH
        && mismatches.merge(number, 1, Integer::sum) >= MAX_MISMATCHES
        && prospects.isPassed(number)) {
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
    if (!prospects.isExpendable(assembly, nowNs)) {
      return false;
    }
    counters.increment(ClientCounter.EVICTIONS);
    reset(assembly.number);
    setBack(assembly.number, limit);
    if (prospects.isPassed(assembly.number)) {
      giveUp(assembly.number, assembly.number + 1, limit);
    }
    return true;
  }

  /** Gives up the open objects of a range, but for those that are being published. */
  void giveUp(long from, long to, Cause cause) {
    for (long number = open.next(from); number < to; number = open.next(number)) {
      long end = Math.min(to, open.nextAbsent(number));
      Assembly assembly = begun.get(number);
      if (assembly != null && assembly.finishing) {
        number++;
        continue;
      }
      end = assembly != null ? number + 1 : Math.min(end, nextBegun(number, end));
      Cause actual = cause;
      for (Map.Entry<Cause, Ranges> setback : setbacks.entrySet()) {
        boolean applies = setback.getValue().contains(number);
        actual = applies ? setback.getKey() : actual;
        Ranges numbers = setback.getValue();
        end = Math.min(end, applies ? numbers.nextAbsent(number) : numbers.next(number));
      }
      release(number, port.canCatchUp());
      close(number, end);
      abandoned += end - number;
      port.gaveUp(number, end, actual);
    }
  }

  /** Stops waiting for a range without telling the ledger. */
  void forget(long from, long to) {
    for (Assembly assembly : all()) {
      if (assembly.number >= from && assembly.number < to && !assembly.finishing) {
        reset(assembly.number);
      }
    }
    close(from, to);
  }

  void releaseAll(boolean keep) {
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

  private void release(long number, boolean keep) {
    Assembly assembly = remove(number);
    if (assembly == null) {
      return;
    }
    if (assembly.finishing) {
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

  private void close(long from, long to) {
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
