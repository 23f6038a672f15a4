package org.evencast.bench.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.evencast.common.units.ByteSize;
import org.evencast.server.core.Lane;
import org.evencast.server.core.Pass;
import org.evencast.server.core.Protection;
import org.evencast.server.queue.QueueNews;
import org.evencast.server.queue.QueueRules;
import org.evencast.server.queue.QueueState;
import org.evencast.server.queue.QueueState.Amount;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.queue.SendQueue;
import org.evencast.server.queue.Signer;
import org.evencast.server.settings.Coding;
import org.evencast.server.settings.QueuePolicy;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.DuplicateMemory;
import org.evencast.server.store.StoreRetention;
import org.evencast.server.store.StoredContent;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Position;
import org.evencast.wire.Sha256;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whatever befalls a queue, in whatever order, each file is numbered once and without holes, and is
 * retained for as long as the policy says. The storage is real, and the clock is not. A lone server
 * and a cluster must both pass.
 */
abstract class StorageContract {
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
  private ChannelStore store;
  private Catalogue catalogue;
  private StoreRetention retention;
  private SendQueue queue;
  private QueueNews news = new QueueNews();
  private long nowUs = 1_700_000_000L * SECOND_US;
  private long lastId;
  private long files;

  /** An empty channel. */
  abstract ChannelStore openChannel() throws IOException;

  abstract Catalogue openCatalogue() throws IOException;

  /** Stores bytes as an object's content, whatever size that claims. */
  abstract void put(SealedObject object, byte[] content) throws IOException;

  /** How many objects have content. */
  abstract long storedCount() throws IOException;

  abstract void closeChannel() throws IOException;

  @BeforeEach
  void open() throws IOException {
    store = openChannel();
    catalogue = openCatalogue();
    queue = load();
    retention = new StoreRetention(store, catalogue, queue.state());
  }

  @AfterEach
  void close() throws IOException {
    catalogue.close();
    closeChannel();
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

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 1 << 20, 3_500_000})
  void readsAnyRangeOfContentUntilThatIsRemoved(int size) throws IOException {
    byte[] bytes = new byte[size];
    random.nextBytes(bytes);
    SealedObject object = new SealedObject(nextId(), "a/b", size, HASH, 0, 1, null, null);
    put(object, bytes);
    StoredContent content = store.contents().content(object);
    for (int i = 0; i < 10; i++) {
      int from = random.nextInt(size + 1);
      byte[] read = new byte[random.nextInt(size - from + 1)];
      content.read(from, read, read.length);
      assertThat(Arrays.mismatch(read, Arrays.copyOfRange(bytes, from, from + read.length)))
          .isEqualTo(-1);
    }
    store.contents().remove(List.of(object.id(), nextId()));
    assertThatThrownBy(() -> content.read(0, new byte[0], 0))
        .isInstanceOfSatisfying(
            IOException.class, e -> assertThat(StoredContent.isGone(e)).isTrue());
  }

  @Test
  void remembersOnlyTheLatestContentOfEachNameWithinTheWindow() {
    DuplicateMemory memory = store.duplicates();
    Duration hour = Duration.ofHours(1);
    Sha256 other = Sha256.of(Sha256.newDigest().digest());
    SealedObject bundle = bundle(nextId());
    Map<String, Sha256> files = new TreeMap<>();
    bundle.entries().forEach(file -> files.put(file.name(), HASH));
    String name = bundle.entries().get(0).name();
    Supplier<Set<String>> repeated =
        () -> store.database().call(sql -> memory.repeated(sql, files, hour, nowUs));

    store.database().call(sql -> memory.note(sql, bundle, files, hour, nowUs));
    assertThat(repeated.get()).isEqualTo(files.keySet());

    SealedObject changed = new SealedObject(nextId(), name, 1, other, 0, 1, null, null);
    store.database().call(sql -> memory.note(sql, changed, Map.of(), hour, nowUs));
    assertThat(repeated.get()).hasSize(files.size() - 1).doesNotContain(name);

    pause(3600 * SECOND_US);
    assertThat(repeated.get()).isEmpty();
  }

  @Test
  void theMemoryOfDuplicatesKeepsItsBoundAndCountsWhatThatCosts() {
    DuplicateMemory memory = store.duplicates();
    Duration hour = Duration.ofHours(1);
    Function<String, Integer> note =
        name ->
            store
                .database()
                .call(
                    sql ->
                        memory.note(
                            sql,
                            new SealedObject(nextId(), name, 1, HASH, 0, 1, null, null),
                            Map.of(),
                            hour,
                            nowUs));
    assertThat(note.apply("first") + note.apply("second")).isZero();
    // As if a million files, less two, had come between them.
    store
        .database()
        .call(sql -> sql.update("UPDATE remembered SET serial = 1000000 WHERE name = 'second'"));

    assertThat(note.apply("third")).isOne();
    Map<String, Sha256> known =
        store
            .database()
            .call(sql -> memory.recall(sql, List.of("first", "second", "third"), hour, nowUs));
    assertThat(known).containsOnlyKeys("second", "third");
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
    assertThat(storedCount()).isZero();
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

  /** Retention removes an object's content and never reads it, so none is needed. */
  private SealedObject stored(SealedObject object) throws IOException {
    put(object, new byte[0]);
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
        queue.resumed(coding, policy).stream().map(SendQueue.Admission::pass).toList();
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
