package org.evencast.client.ledger;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.evencast.common.host.SystemHost;
import org.evencast.common.metrics.Health;
import org.evencast.wire.Position;
import org.slf4j.LoggerFactory;

/** A ledger with one open stream, and its log. */
final class LedgerFixture implements AutoCloseable {
  static final long SMALLEST = 512 * 1024;
  static final long ROOMY = 64_000_000;

  final SentStream sent = new SentStream();
  Ledger ledger;
  StreamLedger stream;
  long heldAfter = FeedHold.NONE;

  private final Path directory;
  private final long limit;
  private final Logger logger = (Logger) LoggerFactory.getLogger(Ledger.class);
  private final ListAppender<ILoggingEvent> log = new ListAppender<>();

  LedgerFixture(Path directory, long limit) throws IOException {
    this.directory = directory;
    this.limit = limit;
    log.start();
    logger.addAppender(log);
    logger.setAdditive(false);
    open();
  }

  void open() throws IOException {
    ledger = Ledger.open(SystemHost.INSTANCE, directory, limit, false, new Health(), heldAfter);
    stream = ledger.open(SentStream.ID, Position.START);
  }

  void restart() throws IOException {
    ledger.close();
    open();
  }

  List<Intent> intend(int object) {
    return stream.intend(sent.description(object), 0, sent.arrivals(object)).join();
  }

  List<Intent> deliver(int object) {
    List<Intent> intents = intend(object);
    ledger.done(intents).join();
    return intents;
  }

  LedgerReader reader() throws IOException {
    ledger.flush().join();
    return LedgerReader.open(directory);
  }

  List<LedgerRow> rows() throws IOException {
    List<LedgerRow> rows = new ArrayList<>();
    try (LedgerReader reader = reader()) {
      reader.forEach((id, row) -> rows.add(row));
    }
    return rows;
  }

  /** Each row as its name or count, and its state. */
  List<String> summary() throws IOException {
    return rows().stream()
        .map(row -> (row.name() == null ? row.count() : row.name()) + " " + row.state())
        .toList();
  }

  /** The files in the state, pruned ones included. */
  long count(FileState state) throws IOException {
    long files =
        rows().stream().filter(row -> row.state() == state).mapToLong(LedgerRow::count).sum();
    try (LedgerReader reader = reader()) {
      for (LedgerReader.Total total : reader.prunedTotals()) {
        files += total.state() == state ? total.files() : 0;
      }
    }
    return files;
  }

  List<String> lossLines() {
    ledger.flush().join();
    return log.list.stream()
        .map(ILoggingEvent::getFormattedMessage)
        .filter(line -> line.contains("missed"))
        .toList();
  }

  /** The files that the log's lines report as lost. */
  long loggedLosses() {
    return lossLines().stream()
        .map(line -> line.split(" "))
        .mapToLong(words -> words[3].startsWith("file") ? Long.parseLong(words[2]) : 1)
        .sum();
  }

  @Override
  public void close() {
    ledger.close();
    logger.detachAppender(log);
    logger.setAdditive(true);
  }
}
