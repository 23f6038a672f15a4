package org.evencast.wire.receipts;

/**
 * A part of a journal that fits one report and can be read alone. A position in a journal counts
 * bytes, and leaps ahead at random with each start of the station. So no position means two things,
 * even after the station's state has been restored from a backup.
 *
 * @param previous where the page before it ended; 0 for a journal's first
 * @param position that of its first byte
 */
@SuppressWarnings("ArrayRecordComponent") // Sent and stored as it is, and never compared.
public record JournalPage(long previous, long position, byte[] bytes) {
  /** Leaves room for the rest of a NACK's header, which has at most 1,020 bytes. */
  public static final int MOST_BYTES = 768;

  public long end() {
    return position + bytes.length;
  }

  /** Whether it has what comes next for a reader that stands there. */
  public boolean continues(long from) {
    return from == previous || (from > position && from < end());
  }
}
