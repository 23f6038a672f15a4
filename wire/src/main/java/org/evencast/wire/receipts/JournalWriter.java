package org.evencast.wire.receipts;

import java.util.ArrayList;
import java.util.List;
import org.evencast.wire.WireWriter;

/** Appends entries to a journal, and begins a page whenever one is full. */
public final class JournalWriter {
  static final int PAGE = 1;
  static final int STREAM = 2;
  static final int DAY = 3;
  static final int ACCOUNTED = 4;

  /** With an outcome's code added. */
  static final int SETTLED = 0x80;

  static final long TIME_UNIT_MS = 100;

  /** Keeps an entry well within a page. */
  private static final int MOST_RUNS = 32;

  private final List<JournalPage> finished = new ArrayList<>();
  private WireWriter page = new WireWriter();
  private long previous;
  private long position;
  private boolean changed;
  private long written;

  // An entry states its time and numbers as differences from those before it on the page.
  private long epoch;
  private long time;
  private long file;

  /** Goes on from the journal's {@code end}, with a new page at the later {@code position}. */
  public JournalWriter(long end, long position) {
    previous = end;
    this.position = position;
  }

  /** How many bytes it has appended. */
  public long written() {
    return written;
  }

  /** Where a page that is begun now would have its first byte. */
  public long end() {
    return position + page.length();
  }

  /**
   * Files were settled at about this time.
   *
   * @param edges the first number of each run, and the number after its last, all rising
   */
  public void settled(long streamEpoch, FileOutcome outcome, long timeMs, long[] edges) {
    for (int from = 0; from < edges.length; from += 2 * MOST_RUNS) {
      int to = Math.min(edges.length, from + 2 * MOST_RUNS);
      byte[] entry = settledEntry(streamEpoch, outcome, timeMs, edges, from, to);
      if (makeRoom(entry.length)) {
        entry = settledEntry(streamEpoch, outcome, timeMs, edges, from, to);
      }
      append(entry);
      epoch = streamEpoch;
      time = timeMs / TIME_UNIT_MS;
      file = edges[to - 1];
    }
  }

  /** Replaces what the journal has said of this day. */
  public void day(long day, DayTotals totals) {
    appendField(DAY, new WireWriter().number(day).raw(totals.encode()));
  }

  /** The days' totals now count these files of a stream, and no others. */
  public void accounted(long streamEpoch, long from, long to) {
    appendField(ACCOUNTED, new WireWriter().number(streamEpoch).number(from).number(to - from));
  }

  /** The pages that have grown since the last call. The last may grow further. */
  public List<JournalPage> takePages() {
    List<JournalPage> pages = new ArrayList<>(finished);
    if (changed) {
      pages.add(new JournalPage(previous, position, page.toBytes()));
    }
    finished.clear();
    changed = false;
    return pages;
  }

  private byte[] settledEntry(
      long streamEpoch, FileOutcome outcome, long timeMs, long[] edges, int from, int to) {
    WireWriter entry = new WireWriter();
    if (streamEpoch != epoch) {
      entry.field(STREAM, streamEpoch);
    }
    entry
        .fixed(SETTLED | outcome.code, 1)
        .signed(timeMs / TIME_UNIT_MS - time)
        .number((to - from) / 2);
    entry.signed(edges[from] - file);
    for (int i = from + 1; i < to; i++) {
      entry.number(edges[i] - edges[i - 1]);
    }
    return entry.toBytes();
  }

  private void appendField(int type, WireWriter value) {
    byte[] entry = new WireWriter().field(type, value).toBytes();
    makeRoom(entry.length);
    append(entry);
  }

  /** Returns whether it has begun a page. */
  private boolean makeRoom(int bytes) {
    if (page.length() > 0) {
      if (page.length() + bytes <= JournalPage.MOST_BYTES) {
        return false;
      }
      if (changed) {
        finished.add(new JournalPage(previous, position, page.toBytes()));
      }
      position = end();
      previous = position;
      page = new WireWriter();
    }
    epoch = 0;
    time = 0;
    file = 0;
    append(new WireWriter().field(PAGE, position, position - previous).toBytes());
    return true;
  }

  private void append(byte[] entry) {
    page.raw(entry);
    written += entry.length;
    changed = true;
  }
}
