package org.evencast.client.settings;

import org.evencast.common.config.Section;
import org.evencast.common.units.ByteSize;

/**
 * The {@code [limits]} table.
 *
 * @param memory for blocks that are being filled or wait for the disk
 */
public record Limits(ByteSize database, ByteSize staging, int incompleteFiles, ByteSize memory) {
  /** 70 MB of interleaved blocks, 75 MB for a 2 s stall at 300 Mb/s, and buffers' spare room. */
  private static final long WANTED_MEMORY = 176_000_000;

  /** What the heap must keep for everything but blocks. */
  private static final long OTHER_HEAP = 64_000_000;

  private static final ByteSize LEAST_MEMORY = ByteSize.parse("4 MB");
  private static final ByteSize MOST = ByteSize.parse("1000 TB");

  public static Limits defaults() {
    return new Limits(
        ByteSize.parse("64 MB"),
        ByteSize.parse("10 GB"),
        10_000,
        new ByteSize(Math.min(WANTED_MEMORY, mostMemory())));
  }

  /** For a run that is to take whatever it is sent, as long as the disk lasts. */
  public Limits withoutStagingLimit() {
    return new Limits(database, MOST, incompleteFiles, memory);
  }

  static Limits read(Section section) {
    Limits defaults = defaults();
    ByteSize memory = section.size("memory", defaults.memory, LEAST_MEMORY, MOST);
    if (memory.bytes() > mostMemory()) {
      throw section.error(
          "memory",
          "the Java heap leaves room for %s: lower this, or raise the heap with JAVA_OPTS=-Xmx..."
              .formatted(new ByteSize(mostMemory())));
    }
    return new Limits(
        section.size("database", defaults.database, ByteSize.parse("1 MB"), MOST),
        section.size("staging", defaults.staging, ByteSize.parse("100 kB"), MOST),
        section.integer("incomplete-files", defaults.incompleteFiles, 1, 1_000_000),
        memory);
  }

  /** Blocks live long, and a generational collector keeps a third of the heap for the young. */
  private static long mostMemory() {
    long heap = Runtime.getRuntime().maxMemory();
    return Math.max(LEAST_MEMORY.bytes(), Math.min(heap * 3 / 5, heap - OTHER_HEAP));
  }
}
