package org.evencast.wire;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a channel has sent so far. All but the status is unsigned, so it is only a hint.
 *
 * @param clockUs the server's monotonic clock, which NACKs echo
 * @param wallMs the server's time of day, for display only
 * @param packets how many packets the channel sent before this one, since the server started
 * @param stations how many stations report, from which each sets its own rate of feedback
 * @param reportIntervalMs how often each station should report
 * @param horizon objects before this are fully sent, except those in {@code open}
 * @param open objects whose first pass is not over, in rising order
 * @param limited some of the stations that the server holds to their repair budget
 * @param status an encoded {@link Status}
 * @param receiptsWanted null if the server takes no receipts; else some stations of whose journals
 *     it lacks a part
 */
@SuppressWarnings("ArrayRecordComponent") // The status is compared and verified as bytes.
public record Heartbeat(
    long clockUs,
    long wallMs,
    long packets,
    int stations,
    int reportIntervalMs,
    long horizon,
    List<Open> open,
    List<Integer> limited,
    byte[] status,
    @Nullable List<Receipts.Wanted> receiptsWanted) {
  /** With these two limits the largest heartbeat fits a command. */
  public static final int MAX_OPEN = 24;

  public static final int MAX_LIMITED = 16;

  /** Release 1 reports once a second at most. */
  public static final int SHORTEST_REPORT_INTERVAL_MS = 50;

  private static final int COUNTS = 1;
  private static final int SENT = 2;
  private static final int LIMITED = 3;
  private static final int STATUS = 4;
  private static final int RECEIPTS = 5;
  private static final int FIELD_HEAD_BYTES = 3;

  /** That of a server which takes no receipts. */
  public Heartbeat(
      long clockUs,
      long wallMs,
      long packets,
      int stations,
      int reportIntervalMs,
      long horizon,
      List<Open> open,
      List<Integer> limited,
      byte[] status) {
    this(
        clockUs, wallMs, packets, stations, reportIntervalMs, horizon, open, limited, status, null);
  }

  /** How many requests for receipts it can take on, and still fit a command. */
  public int roomForWanted() {
    return Math.max(0, Norm.MAX_CONTROL - FIELD_HEAD_BYTES - encode().length)
        / Receipts.Wanted.MOST_BYTES;
  }

  public Heartbeat wanting(List<Receipts.Wanted> receipts) {
    return new Heartbeat(
        clockUs,
        wallMs,
        packets,
        stations,
        reportIntervalMs,
        horizon,
        open,
        limited,
        status,
        receipts);
  }

  /** Of each object from {@code from} to before {@code to}, this many blocks are fully sent. */
  public record Open(long from, long to, int blocksSent) {}

  /** How many leading blocks of an object are fully sent: {@link Integer#MAX_VALUE} for all. */
  public int blocksSent(long object) {
    for (Open run : open) {
      if (object >= run.from && object < run.to) {
        return run.blocksSent;
      }
    }
    return object < horizon ? Integer.MAX_VALUE : 0;
  }

  public byte[] encode() {
    WireWriter sent = new WireWriter().number(horizon);
    long edge = horizon;
    for (int i = open.size() - 1; i >= 0; i--) {
      Open run = open.get(i);
      sent.number(edge - run.to).number(run.to - run.from).number(run.blocksSent);
      edge = run.from;
    }
    WireWriter ids = new WireWriter();
    limited.forEach(id -> ids.fixed(id, 4));
    WireWriter writer =
        new WireWriter()
            .field(COUNTS, clockUs, wallMs, packets, stations, reportIntervalMs)
            .field(SENT, sent)
            .field(LIMITED, ids)
            .field(STATUS, status);
    if (receiptsWanted != null) {
      WireWriter wanted = new WireWriter();
      receiptsWanted.forEach(each -> wanted.fixed(each.station(), 4).number(each.position()));
      writer.field(RECEIPTS, wanted);
    }
    return writer.toBytes();
  }

  public static Heartbeat decode(WireReader content) throws WireException {
    Fields fields = new Fields(content);
    WireReader sent = fields.get(SENT);
    long horizon = sent.number();
    List<Open> open = new ArrayList<>();
    for (long edge = horizon; sent.hasMore(); edge = open.get(0).from) {
      long to = edge - sent.number();
      long from = to - sent.number();
      if (to < 0 || from < 0 || open.size() == MAX_OPEN) {
        throw new WireException("a heartbeat's open objects are out of range");
      }
      open.add(0, new Open(from, to, sent.numberUpTo(Layout.MAX_BLOCKS)));
    }
    List<Integer> limited = new ArrayList<>();
    for (WireReader ids = fields.orEmpty(LIMITED); ids.hasMore(); ) {
      limited.add((int) ids.fixed(4));
    }
    List<Receipts.Wanted> wanted = new ArrayList<>();
    for (WireReader list = fields.orEmpty(RECEIPTS); list.hasMore(); ) {
      wanted.add(new Receipts.Wanted((int) list.fixed(4), list.number()));
    }

    WireReader counts = fields.get(COUNTS);
    return new Heartbeat(
        counts.number(),
        counts.number(),
        counts.number(),
        counts.numberUpTo(Integer.MAX_VALUE),
        counts.numberUpTo(Integer.MAX_VALUE),
        horizon,
        open,
        limited,
        fields.get(STATUS).rest(),
        fields.has(RECEIPTS) ? wanted : null);
  }
}
