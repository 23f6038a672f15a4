package org.evencast.server.core;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.evencast.common.metrics.Counters;
import org.evencast.common.util.TokenBucket;
import org.evencast.wire.FileList;
import org.evencast.wire.Statement;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/** Repeats the names of recent files, so that a station can name what it never saw a packet of. */
final class FileLists {
  /**
   * The wait before each sending of a page. The waits add up to more than an outage of some
   * minutes.
   */
  private static final long[] WAITS_NS = {0, 3_000_000_000L, 30_000_000_000L, 240_000_000_000L};

  /** A page that is not full goes out this long after its first entry. */
  private static final long FILL_NS = 500_000_000;

  /** Each page costs a signature. This is some 500 files a second with long names. */
  private static final double PAGES_PER_SECOND = 40;

  /** The most pages that wait for the same sending. Beyond it, the oldest is dropped. */
  private static final int MAX_WAITING = 4096;

  private static final class Page {
    final byte[] bytes;
    long dueNs;

    Page(byte[] bytes, long dueNs) {
      this.bytes = bytes;
      this.dueNs = dueNs;
    }
  }

  private final List<ArrayDeque<Page>> showings = new ArrayList<>();
  private final long channelId;
  private final long epoch;
  private final ChannelPort port;
  private final Counters<ServerCounter> counters;
  private final TokenBucket pageRate;
  private FileList.@Nullable Builder filling;
  private long closeNs;

  FileLists(StreamId id, ChannelPort port, Counters<ServerCounter> counters, long nowNs) {
    this.channelId = id.channelId();
    this.epoch = id.epoch();
    this.port = port;
    this.counters = counters;
    pageRate = new TokenBucket(PAGES_PER_SECOND, 10 * PAGES_PER_SECOND, nowNs);
    for (int i = 0; i < WAITS_NS.length; i++) {
      showings.add(new ArrayDeque<>());
    }
  }

  void add(List<FileList.Entry> files, long nowNs) {
    for (FileList.Entry file : files) {
      if (filling != null && filling.add(file)) {
        continue;
      }
      close(nowNs);
      if (pageRate.tryTake(1, nowNs)) {
        filling = new FileList.Builder();
        closeNs = nowNs + FILL_NS;
      }
      if (filling == null || !filling.add(file)) {
        counters.increment(ServerCounter.UNLISTED_FILES);
      }
    }
  }

  long dueAt() {
    long dueNs = filling == null ? Transmitter.NEVER : closeNs;
    for (int i = 0; i < showings.size(); i++) {
      Page page = showings.get(i).peek();
      dueNs = page == null ? dueNs : Math.min(dueNs, page.dueNs);
    }
    return dueNs;
  }

  /** The page that is due. One that was never sent goes before the repeats. */
  byte @Nullable [] poll(long nowNs) {
    if (filling != null && closeNs <= nowNs) {
      close(nowNs);
    }
    for (int i = 0; i < showings.size(); i++) {
      Page page = showings.get(i).peek();
      if (page != null && page.dueNs <= nowNs) {
        showings.get(i).remove();
        if (i + 1 < showings.size()) {
          page.dueNs = nowNs + WAITS_NS[i + 1];
          enqueue(i + 1, page);
        }
        return page.bytes;
      }
    }
    return null;
  }

  private void close(long nowNs) {
    FileList.Builder page = filling;
    filling = null;
    if (page != null && !page.isEmpty()) {
      byte[] bytes = page.encode(channelId, epoch);
      port.sign(Statement.FILE_LIST, bytes, signed -> enqueue(0, new Page(signed, nowNs)));
    }
  }

  private void enqueue(int showing, Page page) {
    if (showings.get(showing).size() == MAX_WAITING) {
      showings.get(showing).remove();
    }
    showings.get(showing).add(page);
  }
}
