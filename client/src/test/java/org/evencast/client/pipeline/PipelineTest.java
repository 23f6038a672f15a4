package org.evencast.client.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.PartialObject;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.publish.FileListener;
import org.evencast.client.publish.PublishOutcome;
import org.evencast.client.settings.Limits;
import org.evencast.client.staging.ObjectKey;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.StateDirectory;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.host.SystemHost;
import org.evencast.common.metrics.Health;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.evencast.wire.Position;
import org.evencast.wire.Sha256;
import org.evencast.wire.StreamId;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.AnnotatedElementContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.io.TempDirFactory;

@Timeout(60)
class PipelineTest {
  private static final StreamId ID = new StreamId("dc", "news", 1);
  private static final long MODIFIED_NS = 1_700_000_000_123_456_000L;
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  @TempDir Path root;

  private final Health health = new Health();
  private final Map<String, String> refusals = new ConcurrentHashMap<>();
  private final List<PartialObject> kept = new ArrayList<>();
  private Position next = Position.START;
  private long limitBytes = 64_000_000;
  private Path destination;
  private StateDirectory state;
  private Ledger ledger;
  private StreamLedger stream;
  private Pipeline pipeline;

  /** Linux keeps shared memory on a filesystem of its own. */
  static class SharedMemory implements TempDirFactory {
    @Override
    public Path createTempDirectory(AnnotatedElementContext element, ExtensionContext extension)
        throws IOException {
      Path shared = Path.of("/dev/shm");
      return Files.isWritable(shared)
          ? Files.createTempDirectory(shared, "evencast-test")
          : Files.createTempDirectory("evencast-test");
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Sent(Description description, Layout layout, byte[] content) {
    byte[] block(int index) {
      int from = (int) layout.blockOffset(index);
      return Arrays.copyOfRange(content, from, from + layout.blockBytes(index));
    }
  }

  @BeforeEach
  void start() throws IOException {
    destination = root.resolve("in");
    state = StateDirectory.open(root.resolve("state"));
    ledger = Ledger.open(SystemHost.INSTANCE, state.path(), limitBytes, true, health);
    FileListener listener =
        new FileListener() {
          @Override
          public void refused(StreamId from, String name, String cause) {
            refusals.put(name, cause);
          }
        };
    pipeline =
        new Pipeline(SystemHost.INSTANCE, state, ledger, health, listener, Limits.defaults(), true);
    pipeline.start((from, partial) -> kept.add(partial));
    stream = ledger.open(ID, Position.START);
  }

  @AfterEach
  void stop() throws IOException {
    pipeline.stop().join();
    pipeline.close();
    ledger.close();
    state.close();
  }

  @Test
  void publishesBlocksThatCameInAnyOrderWithNameAndTime() throws IOException {
    Sent sent = file("a/b/é.bin", random(100_001), 1);
    Incoming incoming = open(sent, null);
    int blocks = sent.layout.blocks();
    IntStream.range(0, blocks).map(i -> (i + 2) % blocks).forEach(i -> write(incoming, sent, i));

    assertThat(incoming.finish(sent.description).join()).isEqualTo(PublishOutcome.SETTLED);
    Path published = Utf8Paths.resolve(destination, "a/b/é.bin");
    assertThat(published).hasBinaryContent(sent.content);
    assertThat(Files.getLastModifiedTime(published))
        .isEqualTo(FileTime.from(MODIFIED_NS, TimeUnit.NANOSECONDS));
    assertThat(Files.getPosixFilePermissions(published))
        .isEqualTo(Files.getPosixFilePermissions(Files.createFile(root.resolve("by-umask"))));
    assertThat(staging()).isEmptyDirectory();
  }

  @Test
  void publishesNothingThatFailsItsHash() {
    Sent sent = file("a", random(5000), 1);
    sent.content[4999]++;

    assertThat(receive(sent).join()).isEqualTo(PublishOutcome.MISMATCH);
    assertThat(destination).isEmptyDirectory();
    assertThat(staging()).isEmptyDirectory();
  }

  @Test
  void keepsTheLaterVersionAndPublishesNothingTwice() throws IOException {
    Sent older = file("a", "old".getBytes(UTF_8), 1);
    Sent newer = file("a", "new".getBytes(UTF_8), 2);
    receive(newer).join();
    receive(older).join();
    assertThat(destination.resolve("a")).hasContent("new");

    Files.delete(destination.resolve("a"));

    assertThat(receive(newer).join()).isEqualTo(PublishOutcome.SETTLED);
    assertThat(destination).isEmptyDirectory();
    assertThat(staging()).isEmptyDirectory();
  }

  @Test
  void refusesEachBadNameOfABundleAndPublishesTheRest() throws IOException {
    Path outside = Files.createDirectory(root.resolve("outside"));
    Files.createDirectories(destination);
    Files.createSymbolicLink(destination.resolve("link"), outside);
    Files.createSymbolicLink(destination.resolve("last"), outside.resolve("victim"));

    List<String> bad = List.of("../outside/a", outside + "/b", "link/c", "e\n", ".evencast-1/f");

    PublishOutcome outcome =
        receive(bundle(Stream.concat(bad.stream(), Stream.of("good", "last", "expired")).toList()))
            .join();

    assertThat(outcome).isEqualTo(PublishOutcome.REFUSED);
    assertThat(refusals).containsOnlyKeys(bad);
    assertThat(refusals.get("link/c")).contains("symbolic link");
    assertThat(destination.resolve("good")).hasContent("good");
    assertThat(destination.resolve("last")).hasContent("last");
    assertThat(destination.resolve("expired")).doesNotExist();
    assertThat(outside).isEmptyDirectory();
    assertThat(staging()).isEmptyDirectory();
  }

  @Test
  void publishesABundleThatIsLargerThanATinyDatabaseTakesAtOnce() throws IOException {
    stop();
    limitBytes = 1_000_000;
    start();
    List<String> names =
        IntStream.range(0, 3 * ledger.batchFiles() + 1).mapToObj(i -> "f" + i).toList();

    assertThat(receive(bundle(names)).join()).isEqualTo(PublishOutcome.SETTLED);
    assertThat(names).allSatisfy(name -> assertThat(destination.resolve(name)).hasContent(name));
  }

  @Test
  void resumesAfterARestartAndSweepsWhatIsOfNoUse() throws IOException {
    Sent sent = file("big", random(50_000), 1);
    Incoming first = open(sent, null);
    write(first, sent, 0);
    write(first, sent, 3);
    assertThat(first.leave(sent.description.encode()).join()).isPresent();
    Files.writeString(staging().resolve("9-9"), "stray");
    stop();
    start();

    Incoming second = open(sent, kept.get(0));
    IntStream.range(0, sent.layout.blocks())
        .filter(block -> !kept.get(0).blocks().contains(block))
        .forEach(block -> write(second, sent, block));

    assertThat(kept.get(0).blocks().count()).isEqualTo(2);
    assertThat(second.finish(sent.description).join()).isEqualTo(PublishOutcome.SETTLED);
    assertThat(destination.resolve("big")).hasBinaryContent(sent.content);
    assertThat(staging()).isEmptyDirectory();
  }

  @Test
  void takesBackAFileThatWasVerifiedButNotYetRecorded() throws IOException {
    Sent sent = file("big", random(3000), 1);
    Incoming first = open(sent, null);
    write(first, sent, 0);
    first.leave(sent.description.encode()).join();
    ObjectKey key = new ObjectKey(stream.key(), 0);
    Files.move(staging().resolve(key.dataName()), staging().resolve(key.fileName(0)));
    stop();
    start();

    assertThat(open(sent, kept.get(0)).finish(sent.description).join())
        .isEqualTo(PublishOutcome.SETTLED);
    assertThat(destination.resolve("big")).hasBinaryContent(sent.content);
  }

  @Test
  void holdsAFileWhileItsDestinationIsUnusableAndLetsOthersPass() throws IOException {
    Path blocked = Files.writeString(destination, "a file in the way");
    CompletableFuture<PublishOutcome> held = receive(file("held", random(10), 1));
    await().atMost(PATIENCE).until(() -> !health.reasons().isEmpty());
    destination = root.resolve("other");
    assertThat(receive(file("passes", random(10), 2)).join()).isEqualTo(PublishOutcome.SETTLED);
    assertThat(held).isNotDone();
    assertThat(health.reasons()).singleElement().asString().contains(blocked.toString());

    Files.delete(blocked);

    assertThat(held.join()).isEqualTo(PublishOutcome.SETTLED);
    assertThat(blocked.resolve("held")).hasSize(10);
    await()
        .atMost(PATIENCE)
        .until(
            () -> {
              pipeline.probe();
              return health.reasons().isEmpty();
            });
  }

  @Test
  void stagesOnTheDestinationsFilesystem(@TempDir(factory = SharedMemory.class) Path elsewhere)
      throws IOException {
    assumeFalse(StagingAreas.canRename(root, elsewhere), "there is only one filesystem");
    destination = elsewhere;
    Sent sent = file("far", random(3000), 1);
    Incoming incoming = open(sent, null);
    assertThat(incoming.writeWhole(0, sent.block(0)).join()).isTrue();
    Path staged;
    try (Stream<Path> tree = Files.walk(elsewhere)) {
      staged = tree.filter(Files::isRegularFile).findFirst().orElseThrow();
    }
    Object inode = Files.getAttribute(staged, "unix:ino");

    incoming.finish(sent.description).join();
    pipeline.stop().join();
    pipeline.close();

    assertThat(elsewhere.relativize(staged).toString()).startsWith(".");
    assertThat(Files.getAttribute(elsewhere.resolve("far"), "unix:ino")).isEqualTo(inode);
    assertThat(elsewhere.toFile().list()).containsExactly("far");
  }

  @Test
  void movesAHeldFileAcrossWhenItsDestinationComesBackOnAnotherFilesystem(
      @TempDir(factory = SharedMemory.class) Path elsewhere) throws IOException {
    assumeFalse(StagingAreas.canRename(root, elsewhere), "there is only one filesystem");
    destination = Files.writeString(elsewhere.resolve("in"), "a file in the way");
    Sent sent = file("sub/far", random(30_000), 1);
    CompletableFuture<PublishOutcome> held = receive(sent);
    await().atMost(PATIENCE).until(() -> staging().toFile().list().length > 0);

    Files.delete(destination);

    assertThat(held.join()).isEqualTo(PublishOutcome.SETTLED);
    assertThat(destination.resolve("sub/far")).hasBinaryContent(sent.content);
    assertThat(staging()).isEmptyDirectory();
  }

  @Test
  void keepsFewDescriptorsForManyIncompleteObjects() {
    Path descriptors = Path.of("/proc/self/fd");
    assumeTrue(Files.isDirectory(descriptors));
    int before = descriptors.toFile().list().length;
    for (int i = 0; i < 600; i++) {
      Sent sent = file("f" + i, random(10_000), i + 1);
      assertThat(open(sent, null).writeWhole(0, sent.block(0)).join()).isTrue();
    }

    assertThat(descriptors.toFile().list().length - before).isLessThan(200);
  }

  private Path staging() {
    return state.path().resolve("staging");
  }

  private CompletableFuture<PublishOutcome> receive(Sent sent) {
    Incoming incoming = open(sent, null);
    IntStream.range(0, sent.layout.blocks()).forEach(block -> write(incoming, sent, block));
    return incoming.finish(sent.description);
  }

  private Incoming open(Sent sent, PartialObject resumed) {
    return pipeline.open(
        stream, sent.description.position().object(), sent.layout, destination, resumed);
  }

  private static void write(Incoming incoming, Sent sent, int block) {
    assertThat(incoming.writeWhole(block, sent.block(block)).join()).isTrue();
  }

  private Sent file(String name, byte[] content, long queuedUs) {
    return object(name, content, queuedUs, 1);
  }

  /** Each file holds its own name; the one called "expired" has expired. */
  private Sent bundle(List<String> names) {
    List<BundleIndex.Entry> entries = new ArrayList<>();
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (String name : names) {
      boolean expired = name.equals("expired");
      byte[] content = name.getBytes(UTF_8);
      entries.add(
          new BundleIndex.Entry(name, content.length, MODIFIED_NS, entries.size() + 1, expired));
      body.write(content, 0, expired ? 0 : content.length);
    }
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    whole.writeBytes(new BundleIndex(entries).encode());
    whole.writeBytes(body.toByteArray());
    return object("", whole.toByteArray(), 1, names.size());
  }

  private Sent object(String name, byte[] content, long queuedUs, int files) {
    Sha256 hash = Sha256.of(Sha256.newDigest().digest(content));
    Description description =
        new Description(
            name, content.length, hash, MODIFIED_NS, queuedUs, ID.channelId(), 1, next, files, 0);
    next = description.end();
    return new Sent(description, new Layout(content.length, 1000, 4), content);
  }

  private static byte[] random(int size) {
    byte[] bytes = new byte[size];
    new Random(size).nextBytes(bytes);
    return bytes;
  }
}
