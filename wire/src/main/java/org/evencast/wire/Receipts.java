package org.evencast.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.zip.CRC32C;
import org.evencast.wire.receipts.JournalPage;
import org.jspecify.annotations.Nullable;

/**
 * The next piece of a station's journal, which rides in its report. An empty one only says where
 * the journal ends.
 *
 * @param after the low bits of the position that it continues
 * @param entries whole entries of one page
 */
@SuppressWarnings("ArrayRecordComponent") // Stored as it is, and never compared.
public record Receipts(int after, byte[] entries) {
  /**
   * A heartbeat's request that a station go on from where the server's copy ends.
   *
   * @param station as {@link #tagOf} gives it
   */
  public record Wanted(int station, long position) {
    /** None takes more in a heartbeat. */
    public static final int MOST_BYTES = 13;
  }

  /** The name counts too, since stations that were cloned from one disk have the same id. */
  public static int tagOf(int stationId, String name) {
    CRC32C crc = new CRC32C();
    crc.update(name.getBytes(UTF_8));
    return stationId ^ (int) crc.getValue();
  }

  WireWriter write(WireWriter writer) {
    return writer.fixed(after, Integer.BYTES).counted(entries);
  }

  /** Null if all that is left is a report's padding. */
  static @Nullable Receipts read(WireReader reader) throws WireException {
    byte[] rest = reader.rest();
    if (rest.length <= Integer.BYTES) {
      return null;
    }
    WireReader own = new WireReader(rest);
    Receipts receipts = new Receipts((int) own.fixed(Integer.BYTES), own.counted().rest());
    if (receipts.entries.length > JournalPage.MOST_BYTES) {
      throw new WireException("receipts are longer than a page");
    }
    return receipts;
  }
}
