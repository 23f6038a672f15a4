package org.evencast.server.daemon;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Counters;
import org.evencast.server.intake.ContentWriter;
import org.evencast.server.orders.QueueAccess;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.QueueEdits;
import org.evencast.server.store.StateDisk;

/** A lone server's running channel, as an operator's orders reach it. */
record LoneQueueAccess(Channel channel, ContentDirectory contents, StateDisk disk, HostClock clock)
    implements QueueAccess {
  @Override
  public <T> CompletableFuture<T> edit(Edit<T> edit) {
    ChannelStore store = channel.store;
    return store
        .database()
        .submit(
            sql -> edit.run(new QueueEdits(sql, store.key(), store.ids()::next, clock.micros())))
        .whenComplete((result, failure) -> channel.feeder.queue.noteArrivals());
  }

  @Override
  public Counters<QueueCounter> counters() {
    return channel.files;
  }

  @Override
  public CompletableFuture<?> resend(SealedObject object, Bucket.Source content, Executor worker)
      throws IOException {
    disk.requireRoom(object.size());
    SealedObject copy = object.resentAs(channel.store.unrecorded().begin(object.size()));
    try {
      ContentWriter.write(contents, copy, content);
    } catch (IOException e) {
      channel.store.unrecorded().end(copy.id());
      contents.remove(List.of(copy.id()));
      throw e;
    }
    return channel.feeder.queue.enqueue(List.of(copy));
  }
}
