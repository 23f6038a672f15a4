package org.evencast.client.access;

import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.evencast.wire.Statement;
import org.jspecify.annotations.Nullable;

/** Has the statements heard on one group verified, each once. Confined to the packet loop. */
final class StatementVerifier {
  /** Every page of the announcements of several large servers. */
  private static final int MAX_REMEMBERED = 512;

  private static final int MAX_PROVEN_SENDERS = 64;

  private record Seen(Statement kind, ByteBuffer bytes) {}

  private final Set<Seen> verified = new LinkedHashSet<>();
  private final Set<Seen> pending = new HashSet<>();
  private final Set<InetSocketAddress> proven = new LinkedHashSet<>();
  private final StationKeys keys;
  private final Executor loop;
  private final Runnable onBad;
  private final Runnable onVerdict;
  private int pendingStatuses;
  private long believedNs;
  private long refusedNs;

  /** {@code onVerdict} follows each check that was queued. */
  StatementVerifier(StationKeys keys, Executor loop, Runnable onBad, Runnable onVerdict) {
    this.keys = keys;
    this.loop = loop;
    this.onBad = onBad;
    this.onVerdict = onVerdict;
    believedNs = keys.clock.nanos();
    refusedNs = believedNs;
  }

  boolean isCheckingStatus() {
    return pendingStatuses > 0;
  }

  /** Whether statements have been refused lately, and none believed for as long. */
  boolean isRefusingAll(long nowNs, long spanNs) {
    return refusedNs - believedNs > spanNs && nowNs - refusedNs < spanNs;
  }

  /**
   * Checks a statement. If it is authentic, {@code work} runs, mostly off the packet loop, and what
   * it returns runs on the loop. A copy of a statement that is being checked is ignored.
   */
  void check(Statement kind, byte[] statement, InetSocketAddress from, Supplier<Runnable> work) {
    Seen seen = new Seen(kind, ByteBuffer.wrap(statement));
    if (verified.contains(seen)) {
      believedNs = keys.clock.nanos();
      work.get().run();
    } else if (!keys.claimsTrustedSigner(kind, statement)) {
      refuse();
    } else if (pending.contains(seen)) {
      return;
    } else if (keys.checks.offer(
        proven.contains(from) ? null : from, () -> verify(seen, from, work))) {
      pending.add(seen);
      pendingStatuses += kind == Statement.STATUS ? 1 : 0;
    } else {
      onBad.run();
    }
  }

  /** On the verifier's thread. */
  @SuppressWarnings("ByteBufferBackingArray") // It wraps a whole array.
  private boolean verify(Seen seen, InetSocketAddress from, Supplier<Runnable> work) {
    boolean authentic = keys.isAuthentic(seen.kind, seen.bytes.array());
    Runnable then = authentic ? work.get() : null;
    loop.execute(() -> conclude(seen, from, then));
    return authentic;
  }

  private void conclude(Seen seen, InetSocketAddress from, @Nullable Runnable then) {
    pending.remove(seen);
    pendingStatuses -= seen.kind == Statement.STATUS ? 1 : 0;
    if (then == null) {
      refuse();
    } else {
      believedNs = keys.clock.nanos();
      remember(proven, from, MAX_PROVEN_SENDERS);
      // Only these two kinds are checked again and again while they stay the same.
      if (seen.kind == Statement.ANNOUNCEMENT || seen.kind == Statement.STATUS) {
        remember(verified, seen, seen.kind == Statement.STATUS ? 16 : MAX_REMEMBERED);
      }
      then.run();
    }
    onVerdict.run();
  }

  private void refuse() {
    refusedNs = keys.clock.nanos();
    onBad.run();
  }

  private static <T> void remember(Set<T> recent, T item, int most) {
    recent.remove(item);
    recent.add(item);
    if (recent.size() > most) {
      recent.remove(recent.iterator().next());
    }
  }
}
