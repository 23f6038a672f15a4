package org.evencast.client.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.evencast.wire.Description;
import org.evencast.wire.FileList;
import org.evencast.wire.Position;
import org.evencast.wire.Sha256;
import org.evencast.wire.StreamId;

/** One of several servers that feed a ledger, with one file in each object. */
final class SentFeed {
  final StreamId id;

  private final Supplier<Ledger> ledger;
  private long next;

  SentFeed(String server, Supplier<Ledger> ledger) {
    id = new StreamId(server, "data", 0);
    this.ledger = ledger;
  }

  StreamLedger stream() {
    return ledger.get().streams().stream()
        .filter(stream -> stream.id().equals(id))
        .findFirst()
        .orElseGet(() -> ledger.get().open(id, Position.START));
  }

  /** The station hears nothing of it yet. */
  Description send(String name, String content) {
    Sha256 hash = Sha256.of(Sha256.newDigest().digest(content.getBytes(UTF_8)));
    Position at = new Position(next, next);
    next++;
    return new Description(name, content.length(), hash, 0, next, id.channelId(), 0, at, 1, 0);
  }

  List<Intent> intend(Description file) {
    return submit(file).join();
  }

  /**
   * Delivers files with numbered names, fifty in a transaction. Returns how many were published.
   */
  int deliverMany(String prefix, int count) {
    int published = 0;
    for (int first = 0; first < count; first += 50) {
      List<CompletableFuture<List<Intent>>> answers =
          IntStream.range(first, first + 50).mapToObj(i -> submit(send(prefix + i, "A"))).toList();
      List<Intent> intents = answers.stream().flatMap(answer -> answer.join().stream()).toList();
      ledger.get().done(intents).join();
      published += intents.size();
    }
    return published;
  }

  private CompletableFuture<List<Intent>> submit(Description file) {
    Arrival arrival =
        Arrival.file(file.name(), file.size(), file.queuedUs(), "/srv/incoming")
            .with(new Arrival.Content(file.name(), file.hash()));
    return stream().intend(file, 0, List.of(arrival));
  }

  /** Returns whether it was published. */
  boolean deliver(Description file) {
    List<Intent> intents = intend(file);
    ledger.get().done(intents).join();
    return !intents.isEmpty();
  }

  boolean deliver(String name, String content) {
    return deliver(send(name, content));
  }

  /** The station learns its name and size, and not its hash. */
  Description list(Description file) {
    long number = file.position().file();
    FileList.Entry entry =
        new FileList.Entry(number, number, true, true, file.name(), file.size(), false, false);
    stream().listed(new FileList(id.channelId(), 0, List.of(entry)));
    return file;
  }

  Description describe(Description file) {
    stream().described(file);
    return file;
  }

  Description giveUp(Description file) {
    stream().gaveUp(file.position().object(), file.end().object(), CauseTexts.PACKET_LOSS);
    return file;
  }

  /** It is listed, and never arrives. */
  Description lose(String name, String content) {
    return giveUp(list(send(name, content)));
  }
}
