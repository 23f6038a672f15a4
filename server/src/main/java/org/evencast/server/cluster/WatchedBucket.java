package org.evencast.server.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.BucketException;
import org.evencast.common.host.HostClock;
import org.jspecify.annotations.Nullable;

/** A bucket that knows how its calls have lately gone, and tries one now and then. Thread-safe. */
public final class WatchedBucket implements Bucket {
  /** A store charges for each request, so an idle node asks seldom. */
  private static final long PROBE_NS = Duration.ofSeconds(10).toNanos();

  /** A failure stands for this long, so that a store which takes only some calls stays in sight. */
  private static final long STANDS_NS = Duration.ofSeconds(4).toNanos();

  /** A call is slow if it takes this long, and a microsecond more for each byte. */
  private static final long SLOW_NS = Duration.ofSeconds(3).toNanos();

  /** The first call also loads the client, which takes seconds on a busy host. */
  private static final long FIRST_SLOW_NS = Duration.ofSeconds(15).toNanos();

  private record Failure(String reason, long atNs) {}

  private static final class Call {
    final long slowFromNs;

    Call(long slowFromNs) {
      this.slowFromNs = slowFromNs;
    }
  }

  private final Bucket bucket;
  private final HostClock clock;
  private final String probeKey;
  private final Set<Call> calls = ConcurrentHashMap.newKeySet();
  private volatile @Nullable Failure failure;
  private volatile long slowNs;
  private volatile @Nullable String probeFailure;
  private volatile boolean tried;
  private long probedNs;

  public WatchedBucket(Bucket bucket, HostClock clock, String node) {
    this.bucket = bucket;
    this.clock = clock;
    probeKey = "probes/" + UUID.nameUUIDFromBytes(node.getBytes(UTF_8));
    probedNs = clock.nanos() - PROBE_NS;
    slowNs = clock.nanos() - STANDS_NS;
  }

  /** Why it fails or is slow, or null. */
  public @Nullable String trouble() {
    long nowNs = clock.nanos();
    Failure last = failure;
    if (last != null) {
      return last.reason;
    }
    boolean slow =
        nowNs - slowNs < STANDS_NS || calls.stream().anyMatch(call -> nowNs - call.slowFromNs > 0);
    return slow ? "it answers slowly, or not at all" : null;
  }

  /** Whether the first probe has ended, in whatever way. */
  public boolean isTried() {
    return tried;
  }

  /** Why it does not take even a tiny object, or null. */
  public @Nullable String outage() {
    return probeFailure;
  }

  /**
   * Call it once a second, on a thread that may wait. It makes each kind of call that a takeover
   * needs.
   */
  public void probe() {
    if (failure == null && clock.nanos() - probedNs < PROBE_NS) {
      return;
    }
    probedNs = clock.nanos();
    try {
      put(probeKey, 1, (offset, buffer, at, length) -> buffer[at] = 0);
      read(probeKey, 0, new byte[1], 1);
      delete(list(probeKey, "", 1).stream().map(Item::key).toList());
      probeFailure = null;
    } catch (IOException e) {
      probeFailure = e.getMessage();
    }
    tried = true;
  }

  @Override
  public void put(String key, long size, Map<String, String> metadata, Source source)
      throws IOException {
    watch(
        size,
        () -> {
          bucket.put(key, size, metadata, source);
          return true;
        });
  }

  @Override
  public void read(String key, long offset, byte[] buffer, int length) throws IOException {
    watch(
        length,
        () -> {
          bucket.read(key, offset, buffer, length);
          return true;
        });
  }

  @Override
  public List<Item> list(String prefix, String after, int most) throws BucketException {
    return watch(0, () -> bucket.list(prefix, after, most));
  }

  @Override
  public void delete(List<String> keys) throws BucketException {
    watch(
        keys.size() * 10_000L,
        () -> {
          bucket.delete(keys);
          return true;
        });
  }

  @Override
  public List<Upload> uploads(String prefix) throws BucketException {
    return watch(0, () -> bucket.uploads(prefix));
  }

  @Override
  public void abort(Upload upload) throws BucketException {
    watch(
        0,
        () -> {
          bucket.abort(upload);
          return true;
        });
  }

  @Override
  public void close() {
    bucket.close();
  }

  private interface Request<T, E extends IOException> {
    T make() throws E;
  }

  private <T, E extends IOException> T watch(long bytes, Request<T, E> request) throws E {
    Call call = new Call(clock.nanos() + (tried ? SLOW_NS : FIRST_SLOW_NS) + 1000 * bytes);
    calls.add(call);
    try {
      T result = request.make();
      Failure last = failure;
      if (last != null && clock.nanos() - last.atNs > STANDS_NS) {
        failure = null;
      }
      if (clock.nanos() - call.slowFromNs > 0) {
        slowNs = clock.nanos();
      }
      return result;
    } catch (IOException e) {
      if (e instanceof BucketException) {
        failure = new Failure(String.valueOf(e.getMessage()), clock.nanos());
      }
      throw e;
    } finally {
      calls.remove(call);
    }
  }
}
