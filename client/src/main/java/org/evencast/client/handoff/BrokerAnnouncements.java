package org.evencast.client.handoff;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import org.evencast.client.settings.BrokerTarget;
import org.evencast.client.staging.Mounts;
import org.evencast.common.broker.Broker;
import org.evencast.common.host.Host;
import org.evencast.common.host.Worker;
import org.evencast.common.threads.Futures;
import org.evencast.wire.Sha256;

/** Announces files on a broker. One thread sends them in order, without waiting for answers. */
final class BrokerAnnouncements implements Carrier {
  /** Some 600 messages a second to a broker that is 50 ms away. */
  private static final int UNANSWERED = 32;

  private final BrokerTarget target;
  private final Broker broker;
  private final InstantSource clock;
  private final FileSystem files;
  private final Mounts mounts;
  private final Worker worker;

  BrokerAnnouncements(Host host, BrokerTarget target, FileSystem files, Mounts mounts)
      throws IOException {
    this.target = target;
    this.files = files;
    this.mounts = mounts;
    clock = host.clock();
    broker = host.services().broker(target.broker());
    worker = host.newWorker("announce", 1);
  }

  @Override
  public Worker worker() {
    return worker;
  }

  @Override
  public int concurrency() {
    return UNANSWERED;
  }

  @Override
  public CompletableFuture<CarryResult> carry(OwedFile file) throws IOException {
    FileMessage message = new FileMessage(target, file);
    byte[] payload =
        target.baseUrl() == null ? message.plain() : message.wis2(sha256(file), clock.instant());
    return broker
        .publish(message.topic(), payload)
        .handle(
            (taken, failure) ->
                failure == null ? CarryResult.DONE : CarryResult.of(Futures.causeOf(failure)));
  }

  @Override
  public void close() {
    worker.close();
    broker.close();
  }

  private Sha256 sha256(OwedFile file) throws IOException {
    if (file.sha256() != null) {
      return new Sha256(file.sha256());
    }
    try (DeliveredContent content = new DeliveredContent(file, files, mounts)) {
      return content.sha256();
    }
  }
}
