package org.evencast.client.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.evencast.client.core.Block;
import org.evencast.client.core.Blocks;
import org.evencast.client.ledger.PartialObject;
import org.evencast.client.pipeline.DiskSide.Sent;
import org.evencast.client.publish.PublishOutcome;
import org.evencast.client.settings.Handling.IfExists;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.evencast.wire.WireException;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whatever befalls incomplete objects, in whatever order, staging holds every byte that it accounts
 * for and no file that nobody owns, and each object is published intact in the end.
 */
@Timeout(60)
class StagingModelTest {
  private static final int OBJECTS = 3;
  private static final int STEPS = 100;
  private static final int SEGMENT = 64;
  private static final int PARITY = 6;

  /** The ids of the stored symbols of each block that has any. A whole block has its source. */
  private record Stored(Map<Integer, BitSet> symbols) {
    static Stored nothing() {
      return new Stored(new TreeMap<>());
    }

    static Stored of(PartialObject partial) {
      Stored stored = new Stored(new TreeMap<>(partial.parked()));
      for (int block = 0; block < partial.layout().blocks(); block++) {
        if (partial.blocks().contains(block)) {
          assertThat(stored.symbols.put(block, source(partial.layout(), block))).isNull();
        }
      }
      return stored;
    }

    Stored with(int block, BitSet ids) {
      Stored more = new Stored(new TreeMap<>(symbols));
      more.symbols.put(block, ids);
      return more;
    }

    BitSet in(int block) {
      return (BitSet) symbols.getOrDefault(block, new BitSet()).clone();
    }
  }

  /** The model of one incomplete object. */
  private static final class Model {
    Sent sent;
    Incoming incoming;
    Stored stored = Stored.nothing();

    /** What the ledger's checkpoint says, or null if it has none. */
    Stored recorded;

    /** Whether this attempt has opened the files. Until then it has nothing to checkpoint. */
    boolean written;

    long number() {
      return sent.description().position().object();
    }
  }

  @TempDir Path root;
  private final List<Model> objects = new ArrayList<>();
  private Random random;
  private DiskSide station;
  private int names;

  static LongStream seeds() {
    return LongStream.range(0, 8);
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void stagingHoldsWhatItAccountsForAndNothingElse(long seed) throws Exception {
    random = new Random(seed);
    try (DiskSide opened =
        new DiskSide(root.resolve("state"), root.resolve("in"), IfExists.REPLACE)) {
      station = opened;
      for (int step = 0; step < STEPS; step++) {
        if (objects.size() < OBJECTS) {
          objects.add(newObject());
        }
        act(objects.get(random.nextInt(objects.size())));
        check();
      }
      while (!objects.isEmpty()) {
        finish(objects.get(0));
      }
      check();
      assertThat(station.health.reasons()).isEmpty();
    }
  }

  private void act(Model object) throws Exception {
    switch (random.nextInt(20)) {
      case 0, 1, 2 -> checkpoint(object);
      case 3, 4 -> leaveAndResume(object);
      case 5 -> discard(object);
      case 6 -> takeOver(object);
      case 7 -> finish(object);
      case 8 -> restart();
      case 9, 10 -> writeWhole(object, anyBlock(object));
      default -> writeSymbols(object, anyBlock(object), 1 + random.nextInt(3));
    }
  }

  private Model newObject() {
    Model object = new Model();
    Sent file = station.file("file" + names++, 1 + random.nextInt(30 * SEGMENT));
    Layout layout = new Layout(file.content().length, SEGMENT, 2 + random.nextInt(6), PARITY);
    object.sent = new Sent(file.description(), layout, file.content());
    begin(object, null);
    return object;
  }

  private void begin(Model object, PartialObject resumed) {
    object.incoming = station.open(object.sent, resumed);
    object.stored = resumed == null ? Stored.nothing() : Stored.of(resumed);
    object.written = false;
  }

  private int anyBlock(Model object) {
    return random.nextInt(object.sent.layout().blocks());
  }

  /** Brings symbols that the block lacks, source or parity, as multicast does. */
  private void writeSymbols(Model object, int index, int most) throws WireException {
    Layout layout = object.sent.layout();
    int length = layout.blockLength(index);
    BitSet ids = object.stored.in(index);
    if (ids.cardinality() == length) {
      return;
    }
    List<Integer> lacking = new ArrayList<>();
    IntStream.range(0, length + PARITY).filter(id -> !ids.get(id)).forEach(lacking::add);
    Collections.shuffle(lacking, random);
    List<Integer> arrived = lacking.subList(0, Math.min(most, length - ids.cardinality()));
    Block block = Blocks.of(layout, index, object.sent.block(index), ids, arrived);
    assertThat(object.incoming.write(block).join()).isTrue();
    arrived.forEach(ids::set);
    object.stored =
        object.stored.with(index, ids.cardinality() == length ? source(layout, index) : ids);
    object.written = true;
  }

  /** Brings a block as catch-up does, whether or not it is lacking. */
  private void writeWhole(Model object, int index) {
    assertThat(object.incoming.writeWhole(index, object.sent.block(index)).join()).isTrue();
    object.stored = object.stored.with(index, source(object.sent.layout(), index));
    object.written = true;
  }

  /** The second checkpoint mostly comes while the first is being flushed. */
  private void checkpoint(Model object) throws WireException {
    writeWhole(object, anyBlock(object));
    object.incoming.checkpoint(null);
    writeSymbols(object, anyBlock(object), 2);
    byte[] info = new byte[8];
    random.nextBytes(info);
    object.incoming.checkpoint(info);
    await()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .until(() -> recordOf(object).filter(p -> Arrays.equals(p.info(), info)).isPresent());
    object.recorded = object.stored;
  }

  private void leaveAndResume(Model object) {
    Optional<PartialObject> left = object.incoming.leave(null).join();
    assertThat(left.map(Stored::of).orElse(Stored.nothing())).isEqualTo(object.stored);
    if (object.written) {
      object.recorded = object.stored;
    }
    begin(object, left.orElse(null));
  }

  private void discard(Model object) {
    object.incoming.discard();
    assertTakesNoMore(object.incoming, object);
    assertThat(station.staged(object.number())).doesNotExist();
    object.recorded = null;
    begin(object, null);
  }

  /** A second attempt begins afresh while the first is writing. */
  private void takeOver(Model object) {
    writeWhole(object, anyBlock(object));
    Incoming earlier = object.incoming;
    begin(object, null);
    writeWhole(object, anyBlock(object));
    assertTakesNoMore(earlier, object);
  }

  /** What was written since an object's last checkpoint is forgotten. */
  private void restart() throws IOException {
    station.close();
    station.start();
    for (Model object : objects) {
      begin(object, station.kept.remove(object.number()));
      assertThat(object.stored)
          .isEqualTo(object.recorded == null ? Stored.nothing() : object.recorded);
    }
    assertThat(station.kept).isEmpty();
  }

  private void finish(Model object) throws WireException {
    List<Integer> blocks = new ArrayList<>();
    IntStream.range(0, object.sent.layout().blocks()).forEach(blocks::add);
    Collections.shuffle(blocks, random);
    for (int block : blocks) {
      writeSymbols(object, block, Integer.MAX_VALUE);
    }
    Description description = object.sent.description();
    assertThat(object.incoming.finish(description).join()).isEqualTo(PublishOutcome.SETTLED);
    assertThat(root.resolve("in").resolve(description.name()))
        .hasBinaryContent(object.sent.content());
    assertThat(recordOf(object)).isEmpty();
    objects.remove(object);
  }

  private void check() throws IOException {
    List<Path> owned = new ArrayList<>();
    for (Model object : objects) {
      assertThat(recordOf(object).map(Stored::of).orElse(null)).isEqualTo(object.recorded);
      if (!object.stored.symbols.isEmpty()) {
        Path data = station.staged(object.number());
        owned.add(data);
        owned.add(data.resolveSibling(data.getFileName() + ".parity"));
        byte[] onDisk = Files.readAllBytes(data);
        assertThat(onDisk).hasSizeLessThanOrEqualTo(object.sent.content().length);
        assertHolds(onDisk, object.stored, object.sent);
        if (object.recorded != null) {
          assertHolds(onDisk, object.recorded, object.sent);
        }
      }
    }
    assertThat(station.staged()).isSubsetOf(owned);
  }

  /** Parked parity is checked when it is used: a wrong symbol would fail the object's hash. */
  private static void assertHolds(byte[] onDisk, Stored stored, Sent sent) {
    Layout layout = sent.layout();
    stored.symbols.forEach(
        (block, ids) -> {
          for (int id : ids.get(0, layout.blockLength(block)).stream().toArray()) {
            int from = (int) layout.blockOffset(block) + id * SEGMENT;
            int to = from + layout.symbolBytes(block, id);
            assertThat(Arrays.copyOfRange(onDisk, from, to))
                .as("block %s, symbol %s", block, id)
                .isEqualTo(Arrays.copyOfRange(sent.content(), from, to));
          }
        });
  }

  private static void assertTakesNoMore(Incoming ended, Model object) {
    byte[] wrong = new byte[object.sent.layout().blockBytes(0)];
    assertThat(ended.writeWhole(0, wrong).join()).isFalse();
  }

  private Optional<PartialObject> recordOf(Model object) {
    return station.stream.partial(object.number()).join();
  }

  private static BitSet source(Layout layout, int block) {
    BitSet ids = new BitSet();
    ids.set(0, layout.blockLength(block));
    return ids;
  }
}
