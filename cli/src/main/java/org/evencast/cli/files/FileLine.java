package org.evencast.cli.files;

import java.time.Instant;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.server.store.FileListing;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/**
 * One file, or one gap of unnamed files, at a client or a server.
 *
 * @param name null for a gap
 * @param time when it entered its state
 * @param latencyMs from being queued, by the server's clock, to being delivered or sent
 * @param number the file's number in its stream; for a gap, the first
 */
record FileLine(
    String channel,
    @Nullable String name,
    long size,
    String state,
    @Nullable String cause,
    Instant time,
    @Nullable Long latencyMs,
    long count,
    @Nullable StreamId stream,
    @Nullable Long number,
    @Nullable String path,
    @Nullable Long cursor) {

  static final String[] FIELDS = {
    "channel",
    "name",
    "size",
    "state",
    "cause",
    "time",
    "latency_ms",
    "count",
    "server",
    "epoch",
    "number",
    "path",
    "cursor"
  };

  static FileLine of(StreamId stream, LedgerRow row) {
    boolean delivered = row.state() == FileState.DELIVERED;
    return new FileLine(
        channelOf(stream),
        row.name(),
        row.size(),
        row.state().word(),
        row.cause(),
        Instant.ofEpochMilli(row.timeMs()),
        delivered && row.queuedUs() != 0
            ? row.timeMs() - (row.queuedUs() - row.aheadUs()) / 1000
            : null,
        row.count(),
        stream,
        row.state() == FileState.UNKNOWN ? null : row.file(),
        delivered ? row.directory() + "/" + row.name() : null,
        row.state().isSettled() ? row.cursor() : null);
  }

  static FileLine of(FileListing.File file) {
    long queuedMs = file.queued().toEpochMilli();
    long timeMs = file.sent() == null ? queuedMs : file.sent().toEpochMilli();
    return new FileLine(
        file.channel(),
        file.name(),
        file.size(),
        file.state(),
        file.cause(),
        Instant.ofEpochMilli(timeMs),
        file.sent() == null ? null : timeMs - queuedMs,
        1,
        null,
        file.file(),
        null,
        null);
  }

  /** A receipt's time is too coarse for one. */
  FileLine withoutLatency() {
    return new FileLine(
        channel, name, size, state, cause, time, null, count, stream, number, path, cursor);
  }

  /** A stock NORM sender names no channel, so it is listed under its own name. */
  static String channelOf(StreamId stream) {
    return stream.channel().isEmpty() ? stream.server() : stream.channel();
  }

  /** Strings, numbers and nulls, in the order of {@link #FIELDS}. */
  @Nullable Object[] values() {
    return new @Nullable Object[] {
      channel,
      name,
      name == null ? null : size,
      state,
      cause,
      time.toString(),
      latencyMs,
      count,
      stream == null ? null : stream.server(),
      stream == null ? null : stream.epoch(),
      number,
      path,
      cursor
    };
  }
}
