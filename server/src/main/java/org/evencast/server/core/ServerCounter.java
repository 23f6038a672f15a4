package org.evencast.server.core;

import org.evencast.common.metrics.CounterKind;

/** Everything that a server counts, for each channel. */
public enum ServerCounter implements CounterKind {
  PACKETS("Packets sent: the sum of source, parity, info, repair and control packets."),
  SOURCE_PACKETS("Source symbols sent unasked."),
  PARITY_PACKETS("Parity symbols sent unasked."),
  INFO_PACKETS("Descriptions sent unasked."),
  REPAIR_PACKETS("Symbols and descriptions sent in answer to NACKs."),
  CONTROL_PACKETS("Heartbeats, file lists, keys and other commands sent."),
  BYTES("Bytes sent, with all headers."),
  NACKS("NACKs received that asked for repair."),
  REPORTS("Reports received that asked for nothing."),
  NACKS_REFUSED("NACKs cut short or ignored: over a budget, a rate or a limit."),
  BAD_PACKETS("Datagrams received that were malformed, foreign or not allowed."),
  RECEIPT_BYTES("Bytes of receipts and daily totals taken from the stations' reports."),
  RECEIPTS_REFUSED(
      "Reports whose receipts were malformed, or whose station met the limit of accounts."),
  UNLISTED_FILES("Files left out of the file lists to keep those within their share.");

  private final String help;

  ServerCounter(String help) {
    this.help = help;
  }

  @Override
  public String help() {
    return help;
  }
}
