package org.evencast.client.catchup;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.evencast.client.catchup.FickleService.Manner;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.LedgerReader;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.ledger.PartialObject;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.pipeline.Incoming;
import org.evencast.client.pipeline.Pipeline;
import org.evencast.client.publish.FileListener;
import org.evencast.client.settings.Limits;
import org.evencast.common.files.OpenResources;
import org.evencast.common.files.StateDirectory;
import org.evencast.common.host.Host;
import org.evencast.common.host.SystemHost;
import org.evencast.common.keys.SharedKey;
import org.evencast.common.metrics.Health;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.evencast.wire.Position;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever a service does, in whatever order, each object is delivered whole or lost for a true
 * cause. The ledger and the pipeline are real, and the time between attempts is virtual.
 */
class FetcherTest {
  private static final long LONGER_THAN_ANY_PAUSE_NS = Duration.ofMinutes(2).toNanos();

  @TempDir Path directory;

  private final FickleService service = new FickleService();
  private final Health health = new Health();
  private final Access access = new Access();
  private final OpenResources parts = new OpenResources();

  /** For each object, how many attempts the service has spoiled. */
  private final Map<Long, Integer> lies = new HashMap<>();

  private Ledger ledger;
  private StreamLedger stream;
  private Pipeline pipeline;
  private CatchUpWorkers workers;
  private Fetcher fetcher;
  private long nowNs;

  static LongStream seeds() {
    return LongStream.range(0, 8);
  }

  @AfterEach
  void stop() {
    parts.close();
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void everyObjectArrivesOrIsLostForATrueCause(long seed) throws Exception {
    Random random = new Random(seed);
    boolean returnPath = seed % 2 == 0;
    start(returnPath, new Random(seed));
    for (int step = 0; step < 40; step++) {
      service.next += step == 0 || random.nextInt(4) == 0 ? 1 + random.nextInt(6) : 0;
      if (random.nextInt(12) == 0) {
        service.retained += random.nextLong(service.next - service.retained);
      }
      if (random.nextInt(3) == 0) {
        service.manner = List.of(Manner.values()).get(random.nextInt(Manner.values().length));
      }
      attempt();
      assertThat(health.reasons().isEmpty()).as("healthy").isEqualTo(fetcher.isWorking());
      if (!fetcher.isWorking()) {
        assertThat(service.manner).isIn(Manner.DOWN, Manner.BUSY, Manner.BREAKS_OFF);
        assertThat(access.paused).as("staging that waits for a dead service").isEmpty();
        assertThat(stream.toFetch(0).join().isEmpty() || !returnPath).as("left to NACKs").isTrue();
      }
    }

    service.manner = Manner.HONEST;
    attempt();
    attempt(); // What it resumed may have been wrong.
    assertThat(fetcher.isWorking()).isTrue();
    assertThat(health.reasons()).isEmpty();
    List<LedgerRow> rows = new ArrayList<>();
    try (LedgerReader reader = LedgerReader.open(directory.resolve("state"))) {
      reader.forEach((id, row) -> rows.add(row));
    }
    assertThat(rows.stream().mapToLong(LedgerRow::count).sum()).isEqualTo(service.next);
    rows.forEach(this::assertTruthful);
  }

  private void assertTruthful(LedgerRow row) {
    Path file = directory.resolve("files/file-" + row.object());
    if (row.state() == FileState.DELIVERED) {
      assertThat(file).hasBinaryContent(FickleService.content(row.object()));
      return;
    }
    assertThat(row.state()).as("%s", row).isEqualTo(FileState.LOST);
    assertThat(file).doesNotExist();
    if (CauseTexts.HASH_MISMATCH.equals(row.cause())) {
      assertThat(lies.get(row.object())).as("%s", row).isGreaterThanOrEqualTo(3);
    } else {
      assertThat(row.cause()).isEqualTo(CauseTexts.RETENTION_PASSED);
      assertThat(row.endObject()).isLessThanOrEqualTo(service.retained);
    }
  }

  /** Multicast gives up all that it lacks, and the fetcher has its next attempt. */
  private void attempt() throws Exception {
    fetcher.onStatus(null, InetAddress.getLoopbackAddress(), service.retained);
    stream.advanced(service.status(), service.next);
    Ranges wanted = stream.toFetch(0).join();
    if (service.manner == Manner.SENDS_WRONG_BYTES) {
      LongStream.range(0, service.next)
          .filter(wanted::contains)
          .forEach(object -> lies.merge(object, 1, Integer::sum));
    }
    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    workers.planner.execute(
        () -> {
          fetcher.poll(!wanted.isEmpty(), nowNs);
          nowNs += LONGER_THAN_ANY_PAUSE_NS;
          fetcher.poll(!wanted.isEmpty(), nowNs);
          // The attempt has ended once every permit can be had.
          for (int i = 1; i < CatchUpWorkers.ATTEMPTS; i++) {
            workers.attempts.take(() -> {});
          }
          workers.attempts.take(() -> ended.complete(true));
        });
    ended.get(60, SECONDS);
    for (int i = 0; i < CatchUpWorkers.ATTEMPTS; i++) {
      workers.planner.execute(workers.attempts::giveBack);
    }
    assertThat(access.lent).as("places in staging that were not given back").isEmpty();
    ledger.flush().join();
  }

  private void start(boolean returnPath, Random jitter) throws IOException {
    Host host = SystemHost.INSTANCE;
    StateDirectory state = parts.own(StateDirectory.open(directory.resolve("state")));
    ledger = parts.own(Ledger.open(host, state.path(), 64_000_000, false, health));
    pipeline =
        parts.own(
            new Pipeline(
                host, state, ledger, health, new FileListener() {}, Limits.defaults(), false));
    parts.onClose(() -> pipeline.stop().join());
    pipeline.start((from, partial) -> {});
    ledger.onAbandoned((abandoned, from, to) -> access.evict(Ranges.of(from, to)));
    workers = parts.own(new CatchUpWorkers(host, 100));
    stream = ledger.open(FickleService.ID, Position.START);
    ServiceLocator.Policy policy =
        new ServiceLocator.Policy(URI.create("http://127.0.0.1"), returnPath, false);
    ServiceLocator locator = new ServiceLocator(service.host(), stream, () -> null, policy);
    fetcher = new Fetcher(stream, access, locator, new FetchSchedule(jitter), workers, health);
  }

  /** Stands in for live reception, and always has room. */
  private final class Access implements StreamAccess {
    final Set<Long> lent = ConcurrentHashMap.newKeySet();
    final Map<Long, PartialObject> paused = new ConcurrentHashMap<>();

    @Override
    public boolean believes(byte[] info) {
      return true;
    }

    @Override
    public SharedKey channelKey() {
      return null;
    }

    @Override
    public CompletableFuture<Admission> admit(Description description) {
      long object = description.position().object();
      assertThat(lent.add(object)).as("one download of an object at a time").isTrue();
      stream.described(description);
      Layout layout = new Layout(description.size(), 1000, 4);
      PartialObject partial = paused.remove(object);
      Incoming incoming =
          pipeline.open(stream, object, layout, directory.resolve("files"), partial);
      return CompletableFuture.completedFuture(
          new Slot(
              object,
              incoming,
              layout,
              partial == null ? new Ranges() : partial.blocks(),
              description.stagingBytes()));
    }

    @Override
    public CompletableFuture<Boolean> awaitTurn(
        Slot slot, Description description, Runnable onWait) {
      return CompletableFuture.completedFuture(true);
    }

    @Override
    public void release(Slot slot, PartialObject left) {
      paused.compute(slot.object(), (object, old) -> left);
      lent.remove(slot.object());
    }

    @Override
    public void handBack(Ranges objects) {
      evict(objects);
      for (int run = 0; run < objects.runs(); run++) {
        stream.wantAgain(objects.start(run), objects.end(run));
      }
    }

    @Override
    public void evict(Ranges objects) {
      paused.keySet().removeIf(objects::contains);
    }
  }
}
