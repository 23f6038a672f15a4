package org.evencast.bench.simhost;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.evencast.common.broker.Broker;
import org.evencast.common.net.OutageException;

/** An MQTT broker that hands each message to one listener. */
public final class SimBroker {
  public final ServerFaults faults;

  /** Until then it answers, and refuses each message. */
  public long refusesUntilNs;

  private final BiConsumer<String, byte[]> listener;

  /** The listener gets each topic and payload. */
  public SimBroker(World world, BiConsumer<String, byte[]> listener) {
    faults = new ServerFaults(world);
    this.listener = listener;
  }

  Broker clientOf(SimProcess process) {
    return new Broker() {
      @Override
      public CompletableFuture<?> publish(String topic, byte[] payload) throws OutageException {
        if (!faults.admits(process, true)) {
          throw new OutageException("cannot connect", null);
        }
        if (process.ownTimeNs() < refusesUntilNs) {
          return CompletableFuture.failedFuture(new IOException("not authorized"));
        }
        listener.accept(topic, payload);
        return faults.answers(process)
            ? CompletableFuture.completedFuture(true)
            : CompletableFuture.failedFuture(new OutageException("no answer in time", null));
      }

      @Override
      public void close() {}
    };
  }
}
