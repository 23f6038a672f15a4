package org.evencast.wire.receipts;

import java.util.Arrays;
import org.evencast.wire.WireException;
import org.evencast.wire.WireReader;
import org.evencast.wire.WireWriter;

/** Reads what a {@link JournalWriter} has written, in pieces of whole entries. */
public final class JournalReader {
  /** Hears of the entries in their order. */
  public interface Visitor {
    default void page(long previous, long position) {}

    /** Only a reader that has begun at a page knows the stream, the time and the numbers. */
    default void settled(long epoch, FileOutcome outcome, long timeMs, long from, long to) {}

    default void day(long day, DayTotals totals) {}

    default void accounted(long epoch, long from, long to) {}
  }

  /** The year 9999. */
  private static final int LAST_DAY = 2_932_896;

  private long epoch;
  private long time;
  private long file;

  public static boolean beginsPage(byte[] entries) {
    return entries.length > 0 && entries[0] == JournalWriter.PAGE;
  }

  /** Skips the entries of later releases. */
  public void read(byte[] entries, Visitor visitor) throws WireException {
    for (WireReader reader = new WireReader(entries); reader.hasMore(); ) {
      readEntry(reader, visitor);
    }
  }

  /** Returns its type. */
  private int readEntry(WireReader reader, Visitor visitor) throws WireException {
    boolean isFirst = reader.position() == 0;
    int type = reader.octet();
    if (type >= JournalWriter.SETTLED) {
      readSettled(FileOutcome.of(type - JournalWriter.SETTLED), reader, visitor);
    } else if (type == JournalWriter.PAGE && !isFirst) {
      throw new WireException("receipts run on into another page");
    } else {
      readField(type, reader.counted(), visitor);
    }
    return type;
  }

  private void readSettled(FileOutcome outcome, WireReader reader, Visitor visitor)
      throws WireException {
    time += reader.signed();
    int runs = reader.numberUpTo(JournalPage.MOST_BYTES);
    for (int run = 0; run < runs; run++) {
      long from = file + (run == 0 ? reader.signed() : reader.number());
      file = from + reader.number();
      visitor.settled(epoch, outcome, time * JournalWriter.TIME_UNIT_MS, from, file);
    }
  }

  private void readField(int type, WireReader value, Visitor visitor) throws WireException {
    switch (type) {
      case JournalWriter.PAGE -> {
        epoch = 0;
        time = 0;
        file = 0;
        long position = value.number();
        visitor.page(position - value.number(), position);
      }
      case JournalWriter.STREAM -> epoch = value.number();
      case JournalWriter.DAY ->
          visitor.day(value.numberUpTo(LAST_DAY), DayTotals.decode(value.rest()));
      case JournalWriter.ACCOUNTED -> {
        long stream = value.number();
        long from = value.number();
        visitor.accounted(stream, from, from + value.number());
      }
      default -> {}
    }
  }

  /** The entries without the totals, which the others do not depend on. */
  public static byte[] withoutTotals(byte[] entries) throws WireException {
    WireWriter kept = new WireWriter();
    JournalReader any = new JournalReader();
    for (WireReader reader = new WireReader(entries); reader.hasMore(); ) {
      int start = reader.position();
      int type = any.readEntry(reader, new Visitor() {});
      if (type != JournalWriter.DAY && type != JournalWriter.ACCOUNTED) {
        kept.raw(Arrays.copyOfRange(entries, start, reader.position()));
      }
    }
    return kept.toBytes();
  }
}
