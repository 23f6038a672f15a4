package org.evencast.server.store;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.evencast.server.core.Lane;
import org.evencast.server.core.Outgoing;
import org.evencast.server.core.Pass;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.FileList;
import org.evencast.wire.Layout;
import org.evencast.wire.Position;
import org.evencast.wire.Sha256;
import org.jspecify.annotations.Nullable;

/**
 * An object as the database has it.
 *
 * @param binding null until it has a number
 * @param progress the leading blocks of the current pass that are out
 * @param passes how many passes are over
 * @param passedUs when the latest of them ended
 * @param unreadable whether its content could not be read
 * @param aheadUs by how much its id is ahead of the time of day at which it was queued
 */
public record ObjectRow(
    SealedObject object,
    ObjectStage stage,
    @Nullable Binding binding,
    int progress,
    int passes,
    long passedUs,
    boolean unreadable,
    long aheadUs) {

  /** What is fixed for good when an object gets its number. */
  @SuppressWarnings("ArrayRecordComponent") // Sent as it is, and never compared.
  public record Binding(Position position, Layout layout, byte[] info) {}

  /** All columns, since a database of release 1 lacks the last. */
  static final String SELECT = "SELECT * FROM objects ";

  private static final int AHEAD_COLUMN = 21;

  @SuppressWarnings("EnumOrdinal") // The order is part of the schema.
  static ObjectRow read(ResultSet row) throws SQLException {
    String source = row.getString("source");
    SealedObject object =
        new SealedObject(
            row.getLong("id"),
            row.getString("name"),
            row.getLong("size"),
            Sha256.of(row.getBytes("hash")),
            row.getLong("modified_ns"),
            row.getInt("files"),
            row.getBytes("bundle_index"),
            source == null ? null : URI.create(source));
    byte[] info = row.getBytes("info");
    Binding binding =
        info == null
            ? null
            : new Binding(
                new Position(row.getLong("number"), row.getLong("first_file")),
                new Layout(object.size(), row.getInt("segment_size"), row.getInt("block_length")),
                info);
    return new ObjectRow(
        object,
        ObjectStage.values()[row.getInt("stage")],
        binding,
        row.getInt("progress"),
        row.getInt("passes"),
        row.getLong("passed_us"),
        row.getBoolean("unreadable"),
        row.getMetaData().getColumnCount() < AHEAD_COLUMN ? 0 : row.getLong(AHEAD_COLUMN));
  }

  /** The binding of a row that is known to have one. */
  public Binding bound() {
    return requireNonNull(binding);
  }

  public Outgoing outgoing() {
    return new Outgoing(bound().position.object(), bound().layout, bound().info, object.id());
  }

  Position end() {
    return new Position(bound().position.object() + 1, bound().position.file() + object.files());
  }

  /** The time of day at which one of its files was queued. */
  public Instant queued(BundleIndex.Entry file) {
    return Instant.EPOCH.plus(file.queuedUs() - aheadUs, ChronoUnit.MICROS);
  }

  /** Its current pass. */
  Pass pass(boolean stock) {
    Lane lane = stock ? Lane.SMALL : passes > 0 ? Lane.REPEAT : Lane.of(object.size());
    return new Pass(outgoing(), bound().position, lane, progress, listed());
  }

  /** Its files, as a file list names them. */
  public List<FileList.Entry> listed() {
    Position at = bound().position;
    List<FileList.Entry> files = new ArrayList<>();
    for (BundleIndex.Entry entry : object.entries()) {
      int i = files.size();
      files.add(
          new FileList.Entry(
              at.object(),
              at.file() + i,
              i == 0,
              i == object.files() - 1,
              entry.name(),
              entry.size(),
              entry.expired()));
    }
    return files;
  }
}
