package org.evencast.client.ledger;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.evencast.common.db.Sql;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Layout;
import org.evencast.wire.WireException;
import org.evencast.wire.WireReader;
import org.evencast.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/**
 * An object that is partly in staging. Its parts are mutable types, but nobody changes them.
 *
 * @param info its INFO, if that has arrived
 * @param blocks those that are written whole
 * @param parked for other blocks, the ids of the symbols that are stored
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record PartialObject(
    long object,
    Layout layout,
    byte @Nullable [] info,
    Ranges blocks,
    Map<Integer, BitSet> parked) {

  static final String SELECT =
      "SELECT object, size, segment, block, parity, info, progress FROM partials WHERE stream = ?";

  /** Progress beyond this is left out, and those blocks travel again after a restart. */
  private static final int MAX_PROGRESS_BYTES = 32 * 1024;

  void write(Sql sql, long stream) throws SQLException {
    WireWriter runs = new WireWriter();
    long end = 0;
    for (int run = 0; run < blocks.runs() && runs.length() < MAX_PROGRESS_BYTES; run++) {
      runs.number(blocks.start(run) - end).number(blocks.end(run) - blocks.start(run));
      end = blocks.end(run);
    }
    WireWriter progress = new WireWriter().counted(runs.toBytes());
    for (Map.Entry<Integer, BitSet> block : parked.entrySet()) {
      if (progress.length() < MAX_PROGRESS_BYTES) {
        progress.number(block.getKey()).counted(block.getValue().toByteArray());
      }
    }
    sql.update(
        "INSERT OR REPLACE INTO partials VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        stream,
        object,
        layout.size(),
        layout.segmentSize(),
        layout.maxBlockLength(),
        layout.maxParity(),
        info,
        progress.toBytes());
  }

  static PartialObject read(ResultSet row) throws SQLException {
    Ranges blocks = new Ranges();
    Map<Integer, BitSet> parked = new HashMap<>();
    try {
      WireReader progress = new WireReader(row.getBytes(7));
      long end = 0;
      for (WireReader runs = progress.counted(); runs.hasMore(); ) {
        long start = end + runs.number();
        end = start + runs.number();
        blocks.add(start, end);
      }
      while (progress.hasMore()) {
        int block = progress.numberUpTo(Layout.MAX_BLOCKS);
        parked.put(block, BitSet.valueOf(progress.counted().rest()));
      }
    } catch (WireException e) {
      // What was read so far holds; the other blocks travel again.
    }
    Layout layout = new Layout(row.getLong(2), row.getInt(3), row.getInt(4), row.getInt(5));
    return new PartialObject(row.getLong(1), layout, row.getBytes(6), blocks, parked);
  }
}
