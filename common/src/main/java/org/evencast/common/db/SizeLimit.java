package org.evencast.common.db;

/**
 * Divides a byte limit among the database, its write-ahead log and the log's index.
 *
 * <p>A transaction that is kept in memory until its commit logs each page at most once. So the log
 * stays within its share if, before each transaction, it has room for every page of the database.
 *
 * @param pages the most pages in the database file
 * @param logSlackBytes the largest log with which a transaction may still begin
 */
record SizeLimit(long pages, long logSlackBytes) {
  static final int PAGE_BYTES = 4096;
  static final long SMALLEST_BYTES = 512 * 1024;
  static final SizeLimit NONE = new SizeLimit(0xfffffffeL, Long.MAX_VALUE);

  private static final int FRAME_BYTES = PAGE_BYTES + 24;
  private static final int INDEX_BLOCK_BYTES = 32 * 1024;
  private static final int FRAMES_PER_INDEX_BLOCK = 4062;

  /** For the log's header, and a last frame repeated to fill a sector. */
  private static final int SPARE_FRAMES = 3;

  /** Only the work that makes room may use these, since a sum may need a page before rows go. */
  private static final int RESERVED_PAGES = 6;

  /** SQLite's own default: long enough to merge many writes, short enough to copy quickly. */
  private static final long USUAL_LOG_BYTES = 1000L * FRAME_BYTES;

  static SizeLimit of(long bytes) {
    if (bytes < SMALLEST_BYTES) {
      throw new IllegalArgumentException(
          "A database limit of " + bytes + " bytes is too small; the least is 512 KiB");
    }
    long index = (bytes / FRAME_BYTES / FRAMES_PER_INDEX_BLOCK + 1) * INDEX_BLOCK_BYTES;
    long pages = Math.min((bytes - index) / 12 * 5 / PAGE_BYTES, NONE.pages - 1);
    long slack = bytes - index - pages * PAGE_BYTES - (pages + SPARE_FRAMES) * FRAME_BYTES;
    return new SizeLimit(pages, slack);
  }

  boolean isSet() {
    return pages != NONE.pages;
  }

  long ordinaryPages() {
    return pages - RESERVED_PAGES;
  }

  long capacityBytes() {
    return isSet() ? ordinaryPages() * PAGE_BYTES : Long.MAX_VALUE;
  }

  /** The size from which the log is emptied, leaving some slack for when a reader prevents that. */
  long checkpointBytes() {
    return Math.min(logSlackBytes / 2, USUAL_LOG_BYTES);
  }
}
