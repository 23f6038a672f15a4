package org.evencast.server.store;

import static java.util.Objects.requireNonNull;

import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.evencast.common.db.Sql;
import org.evencast.server.queue.SealedObject;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Sha256;
import org.jspecify.annotations.Nullable;

/**
 * What one channel has lately queued under each name, and the files that it has dropped for being
 * the same. Only the latest content of a name counts, so a change back is no duplicate.
 */
public record DuplicateMemory(long channel) {
  /** It remembers no more than a channel's latest so many files. */
  static final int MOST_REMEMBERED = 1_000_000;

  /** It lists no more than a channel's latest so many duplicates. */
  static final int MOST_LISTED = 50_000;

  private static final int NAMES_PER_QUERY = 64;

  /** In the dialect that SQLite and PostgreSQL share. */
  public static final String TABLES =
      """
      CREATE TABLE remembered (
        channel BIGINT NOT NULL,
        serial BIGINT NOT NULL,
        name TEXT NOT NULL,
        hash BYTEA NOT NULL,
        object BIGINT NOT NULL,
        queued_us BIGINT NOT NULL,
        PRIMARY KEY (channel, name));
      CREATE INDEX remembered_by_age ON remembered (channel, serial);
      CREATE INDEX remembered_by_object ON remembered (object);
      CREATE TABLE duplicates (
        channel BIGINT NOT NULL,
        serial BIGINT NOT NULL,
        name TEXT NOT NULL,
        size BIGINT NOT NULL,
        dropped_us BIGINT NOT NULL,
        PRIMARY KEY (channel, serial));
      """;

  /** A file that was dropped. */
  public record Dropped(long serial, String name, long size, long droppedUs) {}

  /** The hashes of those of the names that were queued within the window. */
  public Map<String, Sha256> recall(Sql sql, Collection<String> names, Duration window, long nowUs)
      throws SQLException {
    Map<String, Sha256> known = new HashMap<>();
    List<String> all = List.copyOf(names);
    for (int from = 0; from < all.size(); from += NAMES_PER_QUERY) {
      // Two lengths of statement serve any number of names.
      int marks = all.size() == 1 ? 1 : NAMES_PER_QUERY;
      List<Object> arguments = new ArrayList<>(List.of(channel, nowUs, micros(window)));
      for (int i = 0; i < marks; i++) {
        arguments.add(all.get(Math.min(from + i, all.size() - 1)));
      }
      sql.query(
              "SELECT name, hash FROM remembered WHERE channel = ? AND abs(queued_us - ?) < ? AND name IN (?"
                  + ", ?".repeat(marks - 1)
                  + ")",
              row -> Map.entry(row.getString(1), Sha256.of(row.getBytes(2))),
              arguments.toArray())
          .forEach(entry -> known.put(entry.getKey(), entry.getValue()));
    }
    return known;
  }

  /** Those of the files that are duplicates. */
  public Set<String> repeated(Sql sql, Map<String, Sha256> files, Duration window, long nowUs)
      throws SQLException {
    Map<String, Sha256> known = recall(sql, files.keySet(), window, nowUs);
    known.entrySet().retainAll(files.entrySet());
    return new TreeSet<>(known.keySet());
  }

  /** Lists files as dropped, given their sizes by name. */
  public void list(Sql sql, Map<String, Long> sizes, long nowUs) throws SQLException {
    if (sizes.isEmpty()) {
      return;
    }
    AtomicLong serial = new AtomicLong(lastSerial(sql, "duplicates"));
    sql.batch(
        "INSERT INTO duplicates VALUES (?, ?, ?, ?, ?)",
        sizes.entrySet(),
        file ->
            new Object[] {
              channel, serial.incrementAndGet(), file.getKey(), file.getValue(), nowUs
            });
    sql.update(
        "DELETE FROM duplicates WHERE channel = ? AND serial <= ?",
        channel,
        serial.get() - MOST_LISTED);
  }

  /** The dropped files before a serial, the latest first. */
  List<Dropped> listedBefore(Sql sql, long serial, int most) throws SQLException {
    return sql.query(
        "SELECT serial, name, size, dropped_us FROM duplicates WHERE channel = ? AND serial < ? ORDER BY serial DESC LIMIT ?",
        row -> new Dropped(row.getLong(1), row.getString(2), row.getLong(3), row.getLong(4)),
        channel,
        serial,
        most);
  }

  /**
   * Follows an object into the queue, in the same transaction. A name whose new hash is not known,
   * or not wanted, is forgotten, since the earlier one would make a change back a duplicate.
   *
   * @param hashes those of a bundle's files
   * @param window null if the channel keeps duplicates
   * @return how many names had to go before their time
   */
  public int note(
      Sql sql,
      SealedObject object,
      Map<String, Sha256> hashes,
      @Nullable Duration window,
      long nowUs)
      throws SQLException {
    AtomicLong serial = new AtomicLong(lastSerial(sql, "remembered"));
    if ((window == null && serial.get() == 0) || object.isResent()) {
      return 0;
    }
    Map<String, Sha256> known =
        object.index() == null ? Map.of(object.name(), object.hash()) : hashes;
    Map<Boolean, List<String>> names =
        object.entries().stream()
            .map(BundleIndex.Entry::name)
            .collect(Collectors.partitioningBy(name -> window != null && known.containsKey(name)));
    forgetNames(sql, requireNonNull(names.get(false)), object.id());
    sql.batch(
        """
        INSERT INTO remembered VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT (channel, name) DO UPDATE
          SET serial = excluded.serial, hash = excluded.hash, object = excluded.object, queued_us = excluded.queued_us
          WHERE remembered.object < excluded.object
        """,
        requireNonNull(names.get(true)),
        name ->
            new Object[] {
              channel,
              serial.incrementAndGet(),
              name,
              requireNonNull(known.get(name)).bytes(),
              object.id(),
              nowUs
            });
    // More may go than have come, so that the table shrinks when the window does.
    sql.update(
        """
        DELETE FROM remembered WHERE channel = ? AND abs(queued_us - ?) >= ? AND serial IN (
          SELECT serial FROM remembered WHERE channel = ? ORDER BY serial LIMIT ?)
        """,
        channel,
        nowUs,
        window == null ? 0 : micros(window),
        channel,
        2 * object.files() + 8);
    return serial.get() <= MOST_REMEMBERED
        ? 0
        : sql.update(
            "DELETE FROM remembered WHERE channel = ? AND serial <= ?",
            channel,
            serial.get() - MOST_REMEMBERED);
  }

  /** These names have later versions, of unknown content, in this object. */
  public void forgetNames(Sql sql, List<String> names, long object) throws SQLException {
    sql.batch(
        "DELETE FROM remembered WHERE channel = ? AND name = ? AND object < ?",
        names,
        name -> new Object[] {channel, name, object});
  }

  /** An object has expired, is withdrawn or cannot be read, so its files are welcome again. */
  static int forget(Sql sql, long object) throws SQLException {
    return sql.update("DELETE FROM remembered WHERE object = ?", object);
  }

  private long lastSerial(Sql sql, String table) throws SQLException {
    return sql.queryLong(
        "SELECT serial FROM " + table + " WHERE channel = ? ORDER BY serial DESC LIMIT 1", channel);
  }

  private static long micros(Duration window) {
    return window.toNanos() / 1000;
  }
}
