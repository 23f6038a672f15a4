package org.evencast.probe.live;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.OptionalLong;
import org.evencast.common.files.Linux;
import org.evencast.probe.report.ProbeReport;

/** A socket that tells when each packet arrived. */
interface TimedSocket extends Closeable {
  /** Takes packets. The buffer holds at least the start of the payload, and is reused. */
  @FunctionalInterface
  interface Sink {
    void accept(long timeNs, int payloadBytes, ByteBuffer start);
  }

  int BUFFER_BYTES = 16 << 20;

  /** So that a flood cannot keep the caller from looking at its clock. */
  int PACKETS_PER_DRAIN = 1_000;

  /** Binds, and joins if it is a group. The JDK's sockets serve where libc cannot be called. */
  static TimedSocket open(FlowEndpoint endpoint) throws IOException {
    try {
      boolean portable = "nio".equalsIgnoreCase(System.getProperty("evencast.transport"));
      return Linux.available() && !portable
          ? KernelTimedSocket.open(endpoint)
          : PortableTimedSocket.open(endpoint);
    } catch (IOException e) {
      throw new IOException("cannot listen on " + endpoint + ": " + e.getMessage(), e);
    }
  }

  /** When it began to listen, on the clock of its timestamps. */
  long openedNs();

  /** Passes on packets that are waiting, and returns how many. Never blocks. */
  int drain(Sink sink) throws IOException;

  /** How long to rest when nothing was waiting. */
  long restNs();

  /** The packets that reached this socket but found its buffer full, if that is known. */
  OptionalLong drops();

  /** Says how exact the timestamps are. */
  void describe(ProbeReport report);
}
