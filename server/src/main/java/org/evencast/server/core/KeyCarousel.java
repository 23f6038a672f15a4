package org.evencast.server.core;

import java.util.List;
import org.evencast.wire.Packet;

/** Repeats a restricted channel's key pages, evenly spaced, within a share of the rate. */
final class KeyCarousel {
  /** The share of the link that the keys of all restricted channels take at most. */
  static final double LINK_SHARE = 0.02;

  /** So that the keys leave room for files on a channel with a low cap. */
  private static final double CHANNEL_SHARE = 0.1;

  /** A station that starts waits this long for its key, if the share allows so short a round. */
  private static final long ROUND_NS = 250_000_000;

  private final PacketEmitter emitter;
  private final LinkBudget budget;
  private List<byte[]> pages = List.of();
  private long sent;
  private long dueNs = Transmitter.NEVER;

  KeyCarousel(PacketEmitter emitter, LinkBudget budget) {
    this.emitter = emitter;
    this.budget = budget;
  }

  void repeat(List<byte[]> edition, long nowNs) {
    budget.carousels += (edition.isEmpty() ? 0 : 1) - (pages.isEmpty() ? 0 : 1);
    dueNs = edition.isEmpty() ? Transmitter.NEVER : pages.isEmpty() ? nowNs : dueNs;
    pages = List.copyOf(edition);
    sent = 0;
  }

  /** How often every page of the present edition has been sent. */
  long rounds() {
    return pages.isEmpty() ? 0 : sent / pages.size();
  }

  long dueAt() {
    return dueNs;
  }

  /** Sends one page; returns its bytes on the link. */
  int send(long channelBitsPerSecond, long nowNs) {
    int bytes = emitter.message(Packet.Kind.KEYS, pages.get((int) (sent++ % pages.size())));
    double bytesPerSecond =
        Math.min(
            LINK_SHARE * budget.link.bytesPerSecond() / budget.carousels,
            CHANNEL_SHARE * channelBitsPerSecond / 8);
    dueNs = nowNs + Math.max(ROUND_NS / pages.size(), (long) (1e9 * bytes / bytesPerSecond));
    return bytes;
  }
}
