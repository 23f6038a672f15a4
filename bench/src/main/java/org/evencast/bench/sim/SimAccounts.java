package org.evencast.bench.sim;

import java.util.HashMap;
import java.util.Map;
import org.evencast.common.metrics.Counters;
import org.evencast.common.util.Ranges;
import org.evencast.server.core.ChannelSender;
import org.evencast.server.core.ReceiptGate;
import org.evencast.server.core.ServerCounter;
import org.evencast.wire.Nack;
import org.evencast.wire.WireException;
import org.evencast.wire.receipts.DayTotals;
import org.evencast.wire.receipts.FileOutcome;
import org.evencast.wire.receipts.JournalReader;

/** What the simulated server has learnt from the receipts, through the real gate. */
final class SimAccounts {
  /** One station's. */
  static final class Account implements JournalReader.Visitor {
    final Ranges delivered = new Ranges();

    /** How many files its latest totals count as delivered. */
    long deliveredInTotals;

    private final JournalReader reader = new JournalReader();

    @Override
    public void settled(long epoch, FileOutcome outcome, long timeMs, long from, long to) {
      if (outcome == FileOutcome.DELIVERED) {
        delivered.add(from, to);
      }
    }

    @Override
    public void day(long day, DayTotals totals) {
      deliveredInTotals = totals.files(FileOutcome.DELIVERED);
    }
  }

  /** What the server would keep for as long as it lists the files. */
  long storedBytes;

  private final Map<Integer, Account> byStation = new HashMap<>();
  private final ChannelSender channel;
  private final ReceiptGate gate;

  SimAccounts(ChannelSender channel, Counters<ServerCounter> counters) {
    this.channel = channel;
    gate = new ReceiptGate(Map.of(), counters, 0);
    channel.askForReceipts(gate);
  }

  Account of(int station) {
    return byStation.computeIfAbsent(station, id -> new Account());
  }

  void hear(Nack nack, long nowNs) throws WireException {
    if (nack.report() != null) {
      gate.hear(nack, nack.report().name(), "", nowNs);
      channel.askForReceipts(gate);
    }
    for (ReceiptGate.News news : gate.harvest().news()) {
      Account account = of(news.station().id());
      for (byte[] piece : news.pieces()) {
        account.reader.read(piece, account);
        storedBytes += JournalReader.withoutTotals(piece).length;
      }
    }
  }
}
