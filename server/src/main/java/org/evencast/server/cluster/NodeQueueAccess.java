package org.evencast.server.cluster;

import java.io.IOException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.metrics.Counters;
import org.evencast.server.orders.QueueAccess;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ContentStore;
import org.evencast.server.store.QueueEdits;

/** A cluster's channel, as an operator's orders reach it through any node. */
public record NodeQueueAccess(
    ClusterDatabase database,
    Bucket bucket,
    ContentStore contents,
    String channel,
    Counters<QueueCounter> counters)
    implements QueueAccess {
  @Override
  public <T> CompletableFuture<T> edit(Edit<T> edit) {
    return database.submitWhenSure(
        (sql, service) -> {
          long key = ChannelTable.ensure(sql, service, channel).key();
          ChannelTable.alertSender(sql, key, database.ids().next());
          return edit.run(new QueueEdits(sql, key, database.ids()::next, service.nowUs));
        });
  }

  /** It goes the way of a file from an inbox, but has no original to remove. */
  @Override
  public CompletableFuture<?> resend(SealedObject object, Bucket.Source content, Executor worker) {
    Claims claims = new Claims(database, channel);
    Claims.Offer offer =
        new Claims.Offer(Map.of(object.name(), object.hash()), Map.of(), new byte[0], null);
    return claims
        .open(offer, claims.takePlace())
        .thenComposeAsync(
            claim -> {
              SealedObject copy = object.resentAs(claim.id());
              try {
                BucketObjects.put(bucket, channel, copy, content);
              } catch (IOException e) {
                return claims
                    .conclude(offer, claim, null)
                    .thenCompose(abandoned -> CompletableFuture.failedFuture(e));
              }
              return claims
                  .conclude(offer, claim, copy)
                  .thenCompose(
                      conclusion ->
                          conclusion.verdict() == Claims.Verdict.RECORDED
                              ? claims.close(claim.id()).thenApply(closed -> true)
                              : CompletableFuture.failedFuture(
                                  new IOException("the database has given the upload up")));
            },
            worker);
  }
}
