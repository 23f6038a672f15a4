package org.evencast.server.store;

import static java.util.Objects.requireNonNullElse;
import static org.evencast.server.store.StoreSchema.IS_QUEUED;
import static org.evencast.server.store.StoreSchema.IS_UNFINISHED;

import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.evencast.common.db.Sql;
import org.evencast.common.status.FileSearch;
import org.evencast.server.queue.ObjectRow;
import org.evencast.server.queue.ObjectStage;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Position;
import org.jspecify.annotations.Nullable;

/** Lists a server's history and queue, whether or not the daemon runs. */
public final class FileListing {
  /** The states that a file has at the server. */
  public static final List<String> STATES =
      List.of(
          "queued",
          "sending",
          "sent",
          "expired",
          "unreadable",
          FileListing.WITHDRAWN,
          FileListing.DUPLICATE);

  /** The state of a file that an operator has taken out of the queue. */
  public static final String WITHDRAWN = "withdrawn";

  /** The state of a file that was dropped, which only a channel with {@code duplicates} has. */
  public static final String DUPLICATE = "duplicate";

  private static final int PAGE = 64;

  /**
   * One file.
   *
   * @param state one of {@link #STATES}
   * @param cause why it was not sent; null for the other states
   * @param sent when its latest pass ended; null before that
   * @param object the number of the object that it travels in; null while it is queued, as is
   *     {@code file}, its own number
   * @param retained whether it can be repaired or fetched
   */
  public record File(
      String channel,
      String name,
      long size,
      String state,
      @Nullable String cause,
      Instant queued,
      @Nullable Instant sent,
      @Nullable Long object,
      @Nullable Long file,
      boolean retained) {
    public File with(String newState, @Nullable String newCause, @Nullable Instant newSent) {
      return new File(
          channel, name, size, newState, newCause, queued, newSent, object, file, retained);
    }
  }

  private FileListing() {}

  /**
   * Hands over each file of each channel: first those with numbers, in that order, then the queue,
   * then the duplicates.
   *
   * @param channels which channels to list, by name
   */
  public static void forEach(Catalogue catalogue, Predicate<String> channels, Consumer<File> action)
      throws IOException {
    for (Map.Entry<Long, String> channel : channels(catalogue)) {
      if (channels.test(channel.getValue())) {
        list(catalogue, channel.getKey(), row -> filesOf(channel.getValue(), row).forEach(action));
        Deque<File> oldestFirst = new ArrayDeque<>();
        listDuplicates(catalogue, channel, oldestFirst::push);
        oldestFirst.forEach(action);
      }
    }
  }

  /** The same for a lone server's state directory. */
  public static void forEach(Path state, Predicate<String> channels, Consumer<File> action)
      throws IOException {
    try (Catalogue catalogue = Catalogue.open(state)) {
      forEach(catalogue, channels, action);
    }
  }

  /**
   * Searches all channels, from the file that was queued last. The duplicates come after all
   * others.
   */
  public static FileSearch.Result search(Catalogue catalogue, FileSearch search)
      throws IOException {
    return search(catalogue, search, file -> file);
  }

  /** The same, with each file as {@code view} shows it. */
  public static FileSearch.Result search(
      Catalogue catalogue, FileSearch search, UnaryOperator<File> view) throws IOException {
    long before = Long.MAX_VALUE;
    do {
      long end = before;
      before = catalogue.read(sql -> searchPage(sql, end, file -> offer(view.apply(file), search)));
    } while (before >= 0 && search.wantsMore());
    for (Map.Entry<Long, String> channel : channels(catalogue)) {
      if (search.wantsMore()) {
        listDuplicates(catalogue, channel, file -> offer(file, search));
      }
    }
    return search.result();
  }

  /** Each channel's key and name. */
  public static List<Map.Entry<Long, String>> channels(Catalogue catalogue) throws IOException {
    return catalogue.read(
        sql ->
            sql.query(
                "SELECT id, name FROM channels ORDER BY name",
                row -> Map.entry(row.getLong(1), row.getString(2))));
  }

  /** The latest first. */
  private static void listDuplicates(
      Catalogue catalogue, Map.Entry<Long, String> channel, Consumer<File> action)
      throws IOException {
    DuplicateMemory memory = new DuplicateMemory(channel.getKey());
    for (long before = Long.MAX_VALUE; catalogue.listsDuplicates() && before > 0; ) {
      long end = before;
      before = 0;
      for (DuplicateMemory.Dropped file :
          catalogue.read(sql -> memory.listedBefore(sql, end, 16 * PAGE))) {
        before = file.serial();
        action.accept(
            new File(
                channel.getValue(),
                file.name(),
                file.size(),
                DUPLICATE,
                "the same name and content were queued before",
                instant(file.droppedUs()),
                null,
                null,
                null,
                false));
      }
    }
  }

  private static void offer(File file, FileSearch search) {
    long timeMs = requireNonNullElse(file.sent, file.queued).toEpochMilli();
    // As at a station, a file counts as sent at its queue time.
    long queuedMs = file.queued.toEpochMilli();
    FileSearch.Sent sent =
        search.sortsBySendTime() && file.file != null
            ? new FileSearch.Sent(queuedMs, queuedMs, false)
            : null;
    search.offer(
        new FileSearch.File(
            file.channel, file.name, 1, file.size, file.state, file.cause, timeMs, sent));
  }

  /** Returns the id at which the next page ends, or -1 after the last. */
  private static long searchPage(Sql sql, long before, Consumer<File> action) throws SQLException {
    String page = "WHERE id < ? ORDER BY id DESC LIMIT " + PAGE;
    List<ObjectRow> rows = Catalogue.rows(sql, page, before);
    List<String> channels =
        sql.query(
            "SELECT (SELECT name FROM channels WHERE id = channel) FROM objects " + page,
            row -> row.getString(1),
            before);
    for (int i = 0; i < rows.size(); i++) {
      List<File> files =
          rows.get(i).stage() == ObjectStage.DROPPED
              ? List.of()
              : filesOf(channels.get(i), rows.get(i));
      for (int last = files.size() - 1; last >= 0; last--) {
        action.accept(files.get(last));
      }
    }
    return rows.size() < PAGE ? -1 : rows.get(PAGE - 1).object().id();
  }

  private static void list(Catalogue catalogue, long channel, Consumer<ObjectRow> action)
      throws IOException {
    long next = listNumbered(catalogue, channel, 0, action);
    Set<Long> listed = new HashSet<>();
    for (long after = 0; ; ) {
      long from = after;
      List<ObjectRow> page =
          catalogue.read(
              sql ->
                  Catalogue.rows(
                      sql,
                      "INDEXED BY unfinished WHERE channel = ? AND "
                          + IS_UNFINISHED
                          + " AND "
                          + IS_QUEUED
                          + " AND id > ? ORDER BY id LIMIT ?",
                      channel,
                      from,
                      PAGE));
      if (page.isEmpty()) {
        break;
      }
      for (ObjectRow row : page) {
        after = row.object().id();
        listed.add(after);
        action.accept(row);
      }
    }
    // A running daemon may have numbered some before their page of the queue was read.
    listNumbered(
        catalogue,
        channel,
        next,
        row -> {
          if (!listed.contains(row.object().id())) {
            action.accept(row);
          }
        });
  }

  /** Lists up to where the stream stands now, and returns that number. */
  private static long listNumbered(
      Catalogue catalogue, long channel, long first, Consumer<ObjectRow> action)
      throws IOException {
    long end =
        catalogue.read(
            sql -> sql.queryLong("SELECT next_object FROM channels WHERE id = ?", channel));
    for (long next = first; next < end; ) {
      long from = next;
      List<ObjectRow> page =
          catalogue.read(sql -> Catalogue.numbered(sql, channel, from, end, PAGE));
      page.forEach(action);
      next = page.isEmpty() ? end : page.get(page.size() - 1).end().object();
    }
    return end;
  }

  /** The files of one object. */
  public static List<File> filesOf(String channel, ObjectRow row) {
    String stage =
        row.unreadable()
            ? "unreadable"
            : row.stage() == ObjectStage.QUEUED
                ? "queued"
                : row.stage() == ObjectStage.SENDING ? "sending" : "sent";
    String cause = row.unreadable() ? "the stored copy could not be read" : null;
    Position at = row.binding() == null ? null : row.binding().position();
    List<File> files = new ArrayList<>();
    for (BundleIndex.Entry entry : row.object().entries()) {
      files.add(
          new File(
              channel,
              entry.name(),
              entry.size(),
              entry.withdrawn() ? WITHDRAWN : entry.expired() ? "expired" : stage,
              entry.withdrawn()
                  ? "withdrawn by an operator"
                  : entry.expired() ? "queued for longer than max-age" : cause,
              instant(row.queuedUs(entry)),
              row.passes() == 0 || entry.expired() ? null : instant(row.passedUs()),
              at == null ? null : at.object(),
              at == null ? null : at.file() + files.size(),
              at != null && row.stage() != ObjectStage.RELEASED && !entry.expired()));
    }
    return files;
  }

  private static Instant instant(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
  }
}
