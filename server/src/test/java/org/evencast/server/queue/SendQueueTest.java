package org.evencast.server.queue;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.evencast.common.db.DatabaseOptions;
import org.evencast.common.host.Host;
import org.evencast.common.host.SystemHost;
import org.evencast.common.units.ByteSize;
import org.evencast.server.core.Lane;
import org.evencast.server.core.Pass;
import org.evencast.server.core.Protection;
import org.evencast.server.queue.QueueState.Amount;
import org.evencast.server.settings.Coding;
import org.evencast.server.settings.QueuePolicy;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.RestartWitness;
import org.evencast.server.store.Store;
import org.evencast.server.store.StoreRetention;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Position;
import org.evencast.wire.Sha256;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever befalls a queue, in whatever order, each file is numbered once and without holes, and is
 * retained for as long as the policy says. The storage is real, and the clock is not.
 */
class SendQueueTest {
  private static final long SECOND_US = 1_000_000;
  private static final Duration MAX_AGE = Duration.ofSeconds(40);
  private static final Duration REPEAT_AFTER = Duration.ofSeconds(3);
  private static final Duration RETAIN = Duration.ofSeconds(30);
  private static final long RETAIN_BYTES = 300_000_000;
  private static final Sha256 HASH = Sha256.of(new byte[32]);

  /** What the test knows of an object that has a number. */
  private static final class Numbered {
    final SealedObject object;
    final Position position;
    int passes;
    int progress;
    long passedUs;

    Numbered(SealedObject object, Position position) {
      this.object = object;
      this.position = position;
    }
  }

  @TempDir Path directory;

  private final TreeMap<Long, SealedObject> waiting = new TreeMap<>();
  private final List<Numbered> numbered = new ArrayList<>();
  private final Set<String> unnamed = new HashSet<>();
  private final List<Pass> onAir = new ArrayList<>();

  /** Objects whose hashing takes long, so that they join the queue behind younger ones. */
  private final List<SealedObject> hashing = new ArrayList<>();

  private Random random = new Random(0);
  private Coding coding;
  private QueuePolicy policy;
  private Store disk;
  private ChannelStore store;
  private Catalogue catalogue;
  private StoreRetention retention;
  private SendQueue queue;
  private QueueNews news = new QueueNews();
  private long nowUs = 1_700_000_000L * SECOND_US;
  private long lastId;
  private long files;

  @BeforeEach
  void open() throws IOException {
    Host host = SystemHost.INSTANCE;
    DatabaseOptions unflushed = new DatabaseOptions().durable(false);
    disk = Store.open(host, directory, unflushed, RestartWitness.none(host.clock()));
    store = disk.channel("hub", "data", false).queue();
    catalogue = Catalogue.open(directory);
    queue = load();
    retention = new StoreRetention(store, catalogue, queue.state());
  }

  @AfterEach
  void close() throws IOException {
    catalogue.close();
    disk.close();
  }

  static LongStream seeds() {
    return LongStream.range(0, 8);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void numbersEachFileOnceAndRetainsByThePolicy(long seed) throws IOException {
    random = new Random(seed);
    boolean stock = seed % 4 == 3;
    coding = new Coding(1280, 128, Protection.AUTO, stock);
    policy =
        new QueuePolicy(
            new ByteSize(Long.MAX_VALUE),
            seed % 2 == 0 ? MAX_AGE : null,
            stock ? 0 : (int) seed % 3,
            REPEAT_AFTER,
            RETAIN,
            new ByteSize(RETAIN_BYTES));
    for (int step = 0; step < 150; step++) {
      act();
    }
    drain();
  }

  @Test
  void agesStartAgainWhenTheClockIsSetBack() throws IOException {
    coding = new Coding(1280, 128, Protection.AUTO, false);
    policy =
        new QueuePolicy(
            new ByteSize(Long.MAX_VALUE),
            MAX_AGE,
            0,
            REPEAT_AFTER,
            RETAIN,
            new ByteSize(RETAIN_BYTES));
    news.sealed.add(stored(new SealedObject(nextId(), "sent", 1, HASH, 0, 1, null, null)));
    news.sealed.add(stored(new SealedObject(nextId(), "queued", 1, HASH, 0, 1, null, null)));
    unnamed.add("sent");
    commit(Map.of(Lane.SMALL, 1L));
    send(1);
    commit(Map.of());
    pause(-3600 * SECOND_US);
    for (int seconds : List.of(0, 29, 2)) {
      pause(seconds * SECOND_US);
      assertThat(queue.state().retained()).isEqualTo(Position.START);
      commit(Map.of());
      retention.step(queue.state(), policy, 20, false, nowUs).ifPresent(news.removed::add);
      commit(Map.of());
    }
    assertThat(queue.state().retained()).isEqualTo(new Position(1, 1));
    assertThat(queue.state().dropped()).isZero();
    pause(10 * SECOND_US);
    commit(Map.of());
    assertThat(queue.state().dropped()).isOne();
  }

  private void act() throws IOException {
    switch (random.nextInt(12)) {
      case 0, 1 -> offer(random.nextInt(8) == 0 ? 60 : 3);
      case 2, 3, 4, 5 -> commit(someRoom());
      case 6, 7 -> send(random.nextInt(12));
      case 8, 9 -> pause(random.nextInt(8) * SECOND_US);
      case 10 -> retain();
      default -> {
        if (random.nextInt(3) == 0) {
          commit(Map.of());
          restart();
        }
      }
    }
  }

  /** With room and time, all that was offered is sent or named, and then released. */
  private void drain() throws IOException {
    news.sealed.addAll(hashing);
    for (int turn = 0; !news.isEmpty() || queue.state().queued().objects() > 0; turn++) {
      assertThat(turn).as("turns").isLessThan(500);
      commit(roomOf(() -> Long.MAX_VALUE));
      send(onAir.size());
      commit(Map.of());
      pause(SECOND_US);
    }
    assertThat(unnamed).isEmpty();
    pause(RETAIN.toNanos() / 1000);
    for (int step = 0; step < 4; step++) {
      retain();
    }
    QueueState state = queue.state();
    assertThat(state.retained()).isEqualTo(new Position(numbered.size(), files));
    assertThat(state.sent()).isEqualTo(new Amount(0, 0, 0));
    assertThat(state.dropped()).isZero();
    assertThat(disk.contents("data").directory())
        .isDirectoryNotContaining(
            path -> Character.isDigit(path.getFileName().toString().charAt(0)));
    assertThat(new QueueRules(coding, policy, roomOf(() -> 1), nowUs).isDue(state)).isFalse();
  }

  private void offer(int objects) throws IOException {
    news.sealed.addAll(hashing);
    hashing.clear();
    for (int i = 0; i < objects; i++) {
      SealedObject object = stored(random.nextInt(3) == 0 ? bundle(nextId()) : file(nextId()));
      object.entries().forEach(file -> unnamed.add(file.name()));
      (random.nextInt(5) == 0 ? hashing : news.sealed).add(object);
    }
  }

  /** Retention removes an object's file and never reads it, so an empty one will do. */
  private SealedObject stored(SealedObject object) throws IOException {
    Path file = disk.contents("data").fileOf(object);
    Files.createDirectories(file.getParent());
    Files.createFile(file);
    return object;
  }

  private SealedObject file(long id) {
    long size = List.of(100_000L, 100_000L, 2_000_000L, 70_000_000L).get(random.nextInt(4));
    return new SealedObject(id, "file-" + id, size, HASH, 0, 1, null, null);
  }

  /** Some have so many files that a line of them does not fit in memory. */
  private SealedObject bundle(long id) {
    List<BundleIndex.Entry> entries = new ArrayList<>();
    for (int i = random.nextInt(4) == 0 ? 300 : 2; i > 0; i--) {
      entries.add(new BundleIndex.Entry(id + "/" + i, 10, 0, id, false));
    }
    byte[] index = new BundleIndex(entries).encode();
    return new SealedObject(
        id, "", index.length + 10L * entries.size(), HASH, 0, entries.size(), index, null);
  }

  private void send(int passes) {
    for (int i = 0; i < passes && !onAir.isEmpty(); i++) {
      news.passed.put(onAir.remove(random.nextInt(onAir.size())).object().stored(), true);
    }
    if (!onAir.isEmpty()) {
      news.progress.put(onAir.get(0).object().stored(), 1 + random.nextInt(9));
    }
  }

  private void pause(long micros) {
    nowUs += micros;
  }

  private void commit(Map<Lane, Long> room) {
    QueueNews told = news;
    news = new QueueNews();
    QueueRules rules = new QueueRules(coding, policy, room, nowUs);
    QueueState before = queue.state();
    SendQueue.Result result = store.queue().call(() -> queue.advance(told, rules));
    if (told.isEmpty()) {
      boolean worked = !result.admissions().isEmpty() || !result.state().equals(before);
      assertThat(rules.isDue(before)).as("due").isEqualTo(worked);
    }
    told.sealed.forEach(object -> waiting.put(object.id(), object));
    for (Numbered object : numbered) {
      object.progress = told.progress.getOrDefault(object.object.id(), object.progress);
      if (told.passed.containsKey(object.object.id())) {
        object.passes++;
        object.progress = 0;
        object.passedUs = nowUs;
      }
    }
    Map<Lane, Long> left = new EnumMap<>(Lane.class);
    left.putAll(room);
    for (SendQueue.Admission admission : result.admissions()) {
      Pass pass = admission.pass();
      assertThat(left.get(pass.lane())).as("room").isPositive();
      left.merge(pass.lane(), -admission.object().size(), Long::sum);
      if (pass.lane() == Lane.REPEAT) {
        assertRepeatIsDue(numbered.get((int) pass.object().number()));
      } else {
        assertFirstPassIsNext(admission);
      }
      onAir.add(pass);
    }
    assertFloors(result.state());
    assertThat(load().state()).as("what the storage has").isEqualTo(result.state());
  }

  private void assertRepeatIsDue(Numbered object) {
    assertThat(object.passes).isBetween(1, policy.repeat());
    assertThat(nowUs - object.passedUs).isGreaterThanOrEqualTo(REPEAT_AFTER.toNanos() / 1000);
    assertThat(onAir).noneMatch(pass -> pass.position().equals(object.position));
  }

  private void assertFirstPassIsNext(SendQueue.Admission admission) {
    SealedObject object = admission.object();
    assertThat(admission.pass().position()).isEqualTo(new Position(numbered.size(), files));
    numbered.add(new Numbered(object, admission.pass().position()));
    files += object.files();
    for (BundleIndex.Entry file : object.entries()) {
      assertThat(unnamed.remove(file.name())).as("named once").isTrue();
      assertThat(file.expired()).isEqualTo(isTooOld(file.queuedUs()));
      waiting.remove(file.queuedUs());
    }
    if (!object.entries().get(0).expired()) {
      assertThat(admission.pass().lane()).isEqualTo(laneOf(object));
      assertThat(waiting.headMap(object.id()).values())
          .as("older objects of its lane")
          .noneMatch(older -> laneOf(older) == laneOf(object) && !isTooOld(older.id()));
    }
  }

  private void assertFloors(QueueState state) {
    Position next = new Position(numbered.size(), files);
    assertThat(state.next()).isEqualTo(next);
    assertThat(state.passed())
        .isEqualTo(
            numbered.stream()
                .filter(object -> !isSent(object))
                .map(object -> object.position)
                .findFirst()
                .orElse(next));
    assertThat(state.retained().object()).isLessThanOrEqualTo(state.passed().object());
    assertThat(state.sent().footprint()).isEqualTo(footprintFrom(state.retained().object()));
  }

  /** An object goes when it is old or pushed out, and no sooner or later. */
  private void retain() throws IOException {
    commit(Map.of());
    long from = queue.state().retained().object();
    if (random.nextInt(4) == 0) {
      // The queue never hears of a step that fails half way.
      retention.step(queue.state(), policy, 20, false, nowUs);
    }
    retention.step(queue.state(), policy, 20, false, nowUs).ifPresent(news.removed::add);
    commit(Map.of());
    long to = queue.state().retained().object();
    for (long number = from; number < to; number++) {
      assertThat(mayGo(number)).as("object %s may go", number).isTrue();
    }
    if (to < queue.state().passed().object() && to - from < 512) {
      assertThat(mayGo(to)).as("object %s may go", to).isFalse();
    }
    assertThat(catalogue.retained(store.key(), 0, Long.MAX_VALUE, Integer.MAX_VALUE))
        .hasSize(numbered.size() - (int) to);
  }

  private void restart() {
    queue = load();
    retention = new StoreRetention(store, catalogue, queue.state());
    List<Pass> resumed =
        queue.resumed(coding.stock()).stream().map(SendQueue.Admission::pass).toList();
    assertThat(resumed)
        .extracting(pass -> pass.object().number())
        .isSorted()
        .containsExactlyInAnyOrderElementsOf(
            onAir.stream().map(pass -> pass.object().number()).toList());
    assertThat(resumed)
        .allMatch(pass -> pass.firstBlock() == numbered.get((int) pass.object().number()).progress);
  }

  private SendQueue load() {
    return store
        .queue()
        .call(() -> new SendQueue(store.queue(), store.stream(), Signer.NONE, this::nextId));
  }

  private boolean mayGo(long number) {
    return nowUs - numbered.get((int) number).passedUs >= RETAIN.toNanos() / 1000
        || footprintFrom(number + 1) >= RETAIN_BYTES;
  }

  private long footprintFrom(long number) {
    return numbered.stream()
        .skip(number)
        .filter(this::isSent)
        .mapToLong(sent -> sent.object.size() + SealedObject.DISK_OVERHEAD)
        .sum();
  }

  private boolean isSent(Numbered object) {
    return object.passes > policy.repeat();
  }

  private boolean isTooOld(long queuedUs) {
    return policy.maxAge() != null && nowUs - queuedUs > MAX_AGE.toNanos() / 1000;
  }

  private Lane laneOf(SealedObject object) {
    return coding.stock() ? Lane.SMALL : Lane.of(object.size());
  }

  private Map<Lane, Long> someRoom() {
    return roomOf(() -> List.of(0L, 1L, 500_000L, 5_000_000L).get(random.nextInt(4)));
  }

  private static Map<Lane, Long> roomOf(LongSupplier bytes) {
    Map<Lane, Long> room = new EnumMap<>(Lane.class);
    for (Lane lane : Lane.values()) {
      room.put(lane, bytes.getAsLong());
    }
    return room;
  }

  private long nextId() {
    lastId = Math.max(lastId + 1, nowUs);
    return lastId;
  }
}
