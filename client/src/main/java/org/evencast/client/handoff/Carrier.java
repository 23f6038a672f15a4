package org.evencast.client.handoff;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import org.evencast.common.host.Worker;

/** Takes files to one target: a command, a bucket or a broker. */
interface Carrier extends AutoCloseable {
  /** Its own threads, so that a target which hangs holds up nothing else. */
  Worker worker();

  /** How many files may be under way at once. */
  int concurrency();

  /**
   * Makes one try, on its worker. It may wait for a disk or the target.
   *
   * @return completes, on any thread, when the try has ended
   * @throws IOException as {@link CarryResult#of} judges it
   */
  CompletableFuture<CarryResult> carry(OwedFile file) throws IOException;

  /** Breaks off what is under way, and waits for nothing. */
  @Override
  void close();
}
