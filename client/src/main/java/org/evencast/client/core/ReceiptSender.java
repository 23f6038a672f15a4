package org.evencast.client.core;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.evencast.wire.Receipts;
import org.evencast.wire.receipts.JournalPage;
import org.jspecify.annotations.Nullable;

/**
 * Sends one channel's journal with the reports, each piece once. The server acknowledges nothing.
 * Where it lacks a piece it says so in a heartbeat, and the sending goes back to there.
 */
final class ReceiptSender {
  /** Enough for a report or two that were lost, so that only an outage needs the disk. */
  private static final int RECENT_PAGES = 3;

  /** Where reports follow each other quickly, few of them need to say where the journal ends. */
  private static final long REMINDER_NS = 400_000_000;

  private final LongConsumer loader;
  private final List<JournalPage> recent = new ArrayList<>();
  private List<JournalPage> older = List.of();
  private long position;
  private long end;
  private boolean loading;
  private long sentNs = Long.MIN_VALUE / 2;

  ReceiptSender(long end, LongConsumer loader) {
    this.loader = loader;
    this.end = end;
    position = end;
  }

  void written(List<JournalPage> pages) {
    for (JournalPage page : pages) {
      recent.removeIf(shorter -> shorter.position() == page.position());
      recent.add(page);
      end = page.end();
    }
    recent.subList(0, Math.max(0, recent.size() - RECENT_PAGES)).clear();
  }

  void loaded(List<JournalPage> pages) {
    older = pages;
    loading = false;
  }

  void goBackTo(long wanted) {
    position = wanted;
    nextPage();
  }

  boolean hasBacklog() {
    return position != end;
  }

  /** What a report is to carry, if it has room for so many bytes. */
  @Nullable Receipts take(int room, long nowNs) {
    int after = (int) position;
    byte[] entries = {};
    JournalPage page = nextPage();
    if (page != null) {
      int from = position == page.previous() ? 0 : (int) (position - page.position());
      if (page.bytes().length - from > room) {
        return null;
      }
      entries = Arrays.copyOfRange(page.bytes(), from, page.bytes().length);
      position = page.end();
    } else if (hasBacklog() || nowNs - sentNs < REMINDER_NS) {
      return null;
    } else {
      older = List.of();
    }
    sentNs = nowNs;
    return new Receipts(after, entries);
  }

  /** Has it loaded, if it is not at hand. */
  private @Nullable JournalPage nextPage() {
    JournalPage page =
        Stream.concat(recent.stream(), older.stream())
            .filter(each -> each.continues(position))
            .findFirst()
            .orElse(null);
    if (page == null && hasBacklog() && !loading) {
      loading = true;
      loader.accept(position);
    }
    return page;
  }
}
