package org.evencast.server.store;

import static java.util.Objects.requireNonNull;

import java.net.URI;
import java.nio.file.Path;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.evencast.common.wire.BundleIndex;
import org.evencast.common.wire.FileList;
import org.evencast.common.wire.Layout;
import org.evencast.common.wire.Position;
import org.evencast.common.wire.Sha256;
import org.evencast.server.core.Lane;
import org.evencast.server.core.Outgoing;
import org.evencast.server.core.Pass;
import org.jspecify.annotations.Nullable;

/**
 * An object as the database has it.
 *
 * @param binding null until it has a number
 * @param progress the leading blocks of the current pass that are out
 * @param passes how many passes are over
 * @param passedUs when the latest of them ended
 * @param unreadable whether a pass was cut short
 */
public record Row(
    Sealed object,
    Stage stage,
    @Nullable Binding binding,
    int progress,
    int passes,
    long passedUs,
    boolean unreadable) {

  /** What is fixed for good when an object gets its number. */
  @SuppressWarnings("ArrayRecordComponent") // Sent as it is, and never compared.
  public record Binding(Position position, Layout layout, byte[] info) {}

  static final String SELECT =
      """
      SELECT id, name, size, hash, modified_ns, files, bundle_index, source, stage, number,
        first_file, segment_size, block_length, info, progress, passes, passed_us, unreadable
      FROM objects
      """;

  @SuppressWarnings("EnumOrdinal") // The order is part of the schema.
  static Row read(ResultSet row) throws SQLException {
    String source = row.getString(8);
    Sealed object =
        new Sealed(
            row.getLong(1),
            row.getString(2),
            row.getLong(3),
            Sha256.of(row.getBytes(4)),
            row.getLong(5),
            row.getInt(6),
            row.getBytes(7),
            source == null ? null : Path.of(URI.create(source)));
    byte[] info = row.getBytes(14);
    Binding binding =
        info == null
            ? null
            : new Binding(
                new Position(row.getLong(10), row.getLong(11)),
                new Layout(object.size(), row.getInt(12), row.getInt(13)),
                info);
    return new Row(
        object,
        Stage.values()[row.getInt(9)],
        binding,
        row.getInt(15),
        row.getInt(16),
        row.getLong(17),
        row.getBoolean(18));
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

  /** Its current pass. */
  Pass pass(boolean stock) {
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
    Lane lane = stock ? Lane.SMALL : passes > 0 ? Lane.REPEAT : Lane.of(object.size());
    return new Pass(outgoing(), at, lane, progress, files);
  }
}
