package org.evencast.client.core;

import java.net.InetSocketAddress;
import java.util.Comparator;
import java.util.List;
import org.evencast.common.metrics.Counters;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Nack;
import org.evencast.wire.Norm;
import org.evencast.wire.PathReading;
import org.evencast.wire.Report;
import org.evencast.wire.Request;
import org.evencast.wire.Status;
import org.evencast.wire.receipts.JournalPage;
import org.jspecify.annotations.Nullable;

/** Addresses and encodes one stream's NACKs. Those to an Evencast server carry a report. */
final class NackSender {
  /** With more, a NACK that is full of requests would be longer than a data packet. */
  private static final int RECEIPT_BYTES_BESIDE_REQUESTS = 100;

  private final SenderState sender;
  private final @Nullable StockSender stock;
  private final Assemblies assemblies;
  private final LossMeter meter;
  private final PathMeter path;
  private final ReceiverSettings settings;
  private final ReceiptSenders receipts;
  private final SessionPort session;
  private final Counters<ClientCounter> counters;
  private int sequence;

  NackSender(
      SenderState sender,
      @Nullable StockSender stock,
      Assemblies assemblies,
      LossMeter meter,
      PathMeter path,
      ReceiverResources resources,
      SessionPort session,
      Counters<ClientCounter> counters) {
    this.sender = sender;
    this.stock = stock;
    this.assemblies = assemblies;
    this.meter = meter;
    this.path = path;
    settings = resources.settings();
    receipts = resources.receipts();
    this.session = session;
    this.counters = counters;
  }

  /** Sends one datagram. Without requests it is only a report. */
  void send(List<Request> requests, long nowNs) {
    Status status = sender.status();
    InetSocketAddress named = status == null ? null : status.nackAddress();
    if (named == null && settings.trusting()) {
      return; // Where a packet claims to come from is not signed, and may be a third party.
    }
    int room = requests.isEmpty() ? JournalPage.MOST_BYTES : RECEIPT_BYTES_BESIDE_REQUESTS;
    byte[] datagram =
        stock == null
            ? encode(requests, sender.clockUs(nowNs), report(room, nowNs), Norm.FEC_SMALL_BLOCK)
            : encode(inOrder(requests), stock.echoUs(nowNs), null, stock.fecId());
    session.sendNack(sender.id, named != null ? named : sender.address(), datagram);
    counters.increment(requests.isEmpty() ? ClientCounter.REPORTS : ClientCounter.NACKS);
  }

  private byte[] encode(List<Request> requests, long echoUs, @Nullable Report report, int fecId) {
    return new Nack(
            settings.stationId(),
            sender.sourceId,
            sender.instanceId,
            echoUs,
            sender.id.epoch(),
            report,
            requests)
        .encode(sequence++, fecId);
  }

  /** Whether receipts are waiting that the reports so far had no room for. */
  boolean hasReceiptsLeft() {
    ReceiptSender journal = journal();
    return journal != null && journal.hasBacklog();
  }

  /** Null unless the latest heartbeat has asked for receipts. */
  private @Nullable ReceiptSender journal() {
    Heartbeat latest = sender.heartbeat();
    return latest == null || latest.receiptsWanted() == null ? null : receipts.of(sender.channelId);
  }

  private Report report(int receiptBytes, long nowNs) {
    ReceiptSender journal = journal();
    PathReading reading = path.latest();
    return new Report(
        settings.stationName(),
        (int) (meter.loss() * 1e6),
        meter.sample(),
        assemblies.completed,
        assemblies.openBefore(sender.passed()),
        assemblies.abandoned,
        reading,
        assemblies.all().stream().mapToLong(Assembly::receivedBytes).sum(),
        journal == null || reading == null ? null : journal.take(receiptBytes, nowNs));
  }

  private static List<Request> inOrder(List<Request> requests) {
    return requests.stream().sorted(Comparator.comparingLong(Request::object)).toList();
  }
}
