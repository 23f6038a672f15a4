package org.evencast.client.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.LedgerReader;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.ledger.PartialObject;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.publish.FileListener;
import org.evencast.client.publish.PublishOutcome;
import org.evencast.client.settings.Handling;
import org.evencast.client.settings.Handling.IfExists;
import org.evencast.client.settings.Limits;
import org.evencast.client.settings.OneCopySettings;
import org.evencast.client.settings.OutboxSettings;
import org.evencast.client.settings.Subscription;
import org.evencast.client.settings.Subscriptions;
import org.evencast.client.staging.ObjectKey;
import org.evencast.common.files.StateDirectory;
import org.evencast.common.host.SystemHost;
import org.evencast.common.metrics.Health;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.evencast.wire.Position;
import org.evencast.wire.Sha256;
import org.evencast.wire.StreamId;

/** A station's pipeline and ledger on real files, to which a test hands objects itself. */
final class DiskSide implements AutoCloseable {
  private static final StreamId ID = new StreamId("dc", "news", 1);

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Sent(Description description, Layout layout, byte[] content) {
    byte[] block(int index) {
      int from = (int) layout.blockOffset(index);
      return Arrays.copyOfRange(content, from, from + layout.blockBytes(index));
    }
  }

  final Health health = new Health();

  /** By object, what the last start found worth resuming. */
  final Map<Long, PartialObject> kept = new TreeMap<>();

  Pipeline pipeline;
  StreamLedger stream;
  Limits limits = Limits.defaults();

  private final Path statePath;
  private final Path destination;
  private final IfExists ifExists;
  private final OneCopySettings oneCopy;
  private Position next = Position.START;
  private StateDirectory state;
  private Ledger ledger;

  DiskSide(Path state, Path destination, IfExists ifExists) throws IOException {
    this(state, destination, ifExists, null);
  }

  DiskSide(Path state, Path destination, IfExists ifExists, OneCopySettings oneCopy)
      throws IOException {
    this.oneCopy = oneCopy;
    this.statePath = state;
    this.destination = destination;
    this.ifExists = ifExists;
    start();
  }

  void start() throws IOException {
    state = StateDirectory.open(statePath);
    ledger = Ledger.open(SystemHost.INSTANCE, state.path(), 64_000_000, true, health);
    pipeline =
        new Pipeline(
            SystemHost.INSTANCE, state, ledger, health, new FileListener() {}, limits, true);
    Handling handling =
        new Handling(
            List.of(),
            List.of(),
            ifExists,
            null,
            null,
            List.of(),
            Duration.ZERO,
            1,
            OutboxSettings.DEFAULT,
            oneCopy);
    Subscription all = new Subscription("*", destination, "", "", null, null, handling);
    pipeline.subscriptions().subscribe(new Subscriptions(List.of(all)));
    pipeline.start((from, partial) -> kept.put(partial.object(), partial));
    stream = ledger.open(ID, Position.START);
  }

  @Override
  public void close() throws IOException {
    pipeline.stop().join();
    pipeline.close();
    ledger.close();
    state.close();
  }

  /** What is sent from now on comes in a new stream. */
  void hear(StreamId other) {
    stream = ledger.open(other, Position.START);
    next = Position.START;
  }

  Sent file(String name, byte[] content) {
    return object(name, content, 1);
  }

  Sent file(String name, int size) {
    byte[] content = new byte[size];
    new Random(size).nextBytes(content);
    return object(name, content, 1);
  }

  /** Each file holds its own name, after a prefix. */
  Sent bundle(String prefix, List<String> names) {
    return bundle(names, names.stream().map(name -> prefix + name).toList());
  }

  Sent bundle(List<String> names, List<String> contents) {
    List<BundleIndex.Entry> entries = new ArrayList<>();
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (String name : names) {
      byte[] content = contents.get(entries.size()).getBytes(UTF_8);
      long queuedUs = next.file() + entries.size() + 1;
      entries.add(new BundleIndex.Entry(name, content.length, 1, queuedUs, false));
      body.writeBytes(content);
    }
    ByteArrayOutputStream whole = new ByteArrayOutputStream();
    whole.writeBytes(new BundleIndex(entries).encode());
    whole.writeBytes(body.toByteArray());
    return object("", whole.toByteArray(), names.size());
  }

  Incoming open(Sent sent) {
    return open(sent, null);
  }

  Incoming open(Sent sent, PartialObject resumed) {
    return pipeline.open(
        stream, sent.description.position().object(), sent.layout, destination, resumed);
  }

  Incoming stage(Sent sent) {
    Incoming incoming = open(sent);
    IntStream.range(0, sent.layout.blocks())
        .forEach(i -> assertThat(incoming.writeWhole(i, sent.block(i)).join()).isTrue());
    return incoming;
  }

  CompletableFuture<PublishOutcome> receive(Sent sent) {
    return stage(sent).finish(sent.description);
  }

  /** Where an incomplete object's data file is. */
  Path staged(long object) {
    return statePath.resolve("staging").resolve(new ObjectKey(stream.key(), object).dataName());
  }

  List<Path> staged() throws IOException {
    try (Stream<Path> files = Files.list(statePath.resolve("staging"))) {
      return files.toList();
    }
  }

  List<LedgerRow> rows(FileState wanted) throws IOException {
    List<LedgerRow> rows = new ArrayList<>();
    try (LedgerReader reader = LedgerReader.open(statePath)) {
      reader.forEach((from, row) -> rows.add(row));
    }
    return rows.stream().filter(row -> row.state() == wanted).toList();
  }

  void awaitTrouble(String text) {
    until(() -> health.reasons().toString().contains(text));
  }

  static void until(Callable<Boolean> condition) {
    await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(20)).until(condition);
  }

  private Sent object(String name, byte[] content, int files) {
    Sha256 hash = Sha256.of(Sha256.newDigest().digest(content));
    Description description =
        new Description(
            name, content.length, hash, 1, next.file() + 1, ID.channelId(), 1, next, files, 0);
    next = description.end();
    return new Sent(description, new Layout(content.length, 1000, 4), content);
  }
}
