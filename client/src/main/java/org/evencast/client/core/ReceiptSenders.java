package org.evencast.client.core;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Receipts;
import org.evencast.wire.StreamId;
import org.evencast.wire.receipts.JournalPage;
import org.jspecify.annotations.Nullable;

/**
 * Where the packet loop meets the keeper of the station's journals. It sends what that has written,
 * and tells it how each channel has been heard. Channels are known by their ids.
 */
public final class ReceiptSenders {
  /** Reads a journal's pages from a position on, and answers with {@link #loaded}. */
  public interface Loader {
    void load(long channel, long position);
  }

  /**
   * A channel's heartbeats since the last look.
   *
   * @param stream that of the last, which also gave the two figures
   */
  public record Hearing(
      StreamId stream, long firstNs, long lastNs, int reportIntervalMs, int stations) {}

  private final Map<Long, ReceiptSender> senders = new HashMap<>();
  private final Map<Long, Hearing> heard = new HashMap<>();
  private @Nullable Loader loader;

  private final int tag;

  ReceiptSenders(int tag) {
    this.tag = tag;
  }

  /** Until then no receipts are sent. */
  public void start(Loader pages) {
    loader = pages;
  }

  /**
   * The journal has grown, and is stored.
   *
   * @param before where it ended before these pages
   */
  public void written(long channel, long before, List<JournalPage> pages) {
    Loader source = loader;
    if (source != null) {
      senders
          .computeIfAbsent(channel, id -> new ReceiptSender(before, from -> source.load(id, from)))
          .written(pages);
    }
  }

  /** Answers the {@link Loader}, also if that has found nothing. */
  public void loaded(long channel, List<JournalPage> pages) {
    ReceiptSender sender = senders.get(channel);
    if (sender != null) {
      sender.loaded(pages);
    }
  }

  public void forget(long channel) {
    senders.remove(channel);
  }

  public List<Hearing> takeHearings() {
    List<Hearing> all = new ArrayList<>(heard.values());
    heard.clear();
    return all;
  }

  @Nullable ReceiptSender of(long channel) {
    return senders.get(channel);
  }

  void onHeartbeat(StreamId stream, long channel, Heartbeat heartbeat, long nowNs) {
    if (loader != null) {
      Hearing before = heard.get(channel);
      long firstNs = before == null ? nowNs : before.firstNs;
      heard.put(
          channel,
          new Hearing(stream, firstNs, nowNs, heartbeat.reportIntervalMs(), heartbeat.stations()));
    }
    ReceiptSender sender = senders.get(channel);
    if (sender != null && heartbeat.receiptsWanted() != null) {
      for (Receipts.Wanted wanted : heartbeat.receiptsWanted()) {
        if (wanted.station() == tag) {
          sender.goBackTo(wanted.position());
        }
      }
    }
  }
}
