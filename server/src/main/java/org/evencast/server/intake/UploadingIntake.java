package org.evencast.server.intake;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Health;
import org.evencast.common.threads.Supervisor;
import org.evencast.server.cluster.Claims;
import org.evencast.server.cluster.ClusterDatabase;
import org.evencast.server.inbox.InboxWatcher;
import org.evencast.server.inbox.WatchedInbox;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.ObjectIds;
import org.evencast.server.store.StateDisk;
import org.evencast.server.store.UnrecordedObjects;

/**
 * Moves one channel's files from a node's inbox into its cluster, whether or not the node sends. A
 * file keeps its name in the inbox until the bucket and the database both have it.
 *
 * <pre>
 * inbox -> InboxDrainer -> Shipper -> the bucket, then the queue
 *          chooses         reads, uploads, records, removes
 * </pre>
 *
 * Any thread may call.
 */
public final class UploadingIntake {
  /**
   * What all of a node's intakes share.
   *
   * @param spool holds compressed copies while they are uploaded
   * @param isOut whether the database or the bucket is known to take nothing
   */
  public record Node(
      HostClock clock,
      ClusterDatabase database,
      InboxWatcher watcher,
      IntakePools pools,
      UploadLanes lanes,
      ContentDirectory spool,
      StateDisk disk,
      BooleanSupplier isOut,
      Health health) {}

  /** The channel of a cluster. */
  public interface Sink extends IntakeChannel {
    void upload(SealedObject object, Bucket.Source content) throws IOException;

    /** Comes right after the commit, so it must be quick. */
    void concluded(Claims.Conclusion conclusion);
  }

  private final Node node;
  private final String subject;
  private final IntakeTurns turns;
  private final InboxNews news;
  private final WatchedInbox inbox;
  private final Shipper shipper;
  private final InboxDrainer drainer;
  private final AtomicBoolean retryDue = new AtomicBoolean(true);
  private volatile boolean recovered;

  /**
   * Watches the inbox.
   *
   * @param predecessor nothing is taken until it completes, since it may hold the same files
   */
  public UploadingIntake(Node node, Sink sink, CompletableFuture<?> predecessor)
      throws IOException {
    this.node = node;
    ChannelConfig config = sink.config();
    subject = "intake of channel " + config.name();
    turns = new IntakeTurns(node.clock, node.pools, this::turn);
    news = new InboxNews(turns, sink);
    inbox = node.watcher.add(config.inbox(), config.inboxRules(), news);
    UnrecordedObjects underWay = new UnrecordedObjects(new ObjectIds(node.clock));
    shipper = new Shipper(node, sink, inbox, underWay, turns);
    drainer = new InboxDrainer(node.clock, underWay, sink, inbox, config, turns, shipper);
    turns.start();
    Supervisor.follow(predecessor.thenRun(this::recover));
  }

  /** Whether files are left in the inbox because the queue is at its limit. */
  public boolean isFull() {
    return drainer.isFull();
  }

  /** The queue has changed, and may have room again. */
  public void queueChanged() {
    if (drainer.isFull() && drainer.hasMore()) {
      turns.wake();
    }
  }

  /** Tries again what has failed. Call it about once a second. */
  public void tick() {
    retryDue.set(true);
    turns.wake();
  }

  /** Stops taking files. The result completes once the work that is under way has ended. */
  public CompletableFuture<?> stop() {
    CompletableFuture<?> ended = turns.stop().thenCompose(unused -> shipper.ended());
    inbox.close();
    return ended.thenRun(() -> node.health.forget(subject));
  }

  private void recover() {
    if (!turns.isStopped()) {
      Supervisor.follow(
          shipper
              .recover()
              .thenRun(
                  () -> {
                    recovered = true;
                    tick();
                  }));
    }
  }

  private void turn() {
    if (recovered && retryDue.getAndSet(false)) {
      shipper.retryRemovals();
    }
    if (recovered && !node.isOut.getAsBoolean() && !shipper.isCrowded()) {
      drainer.look();
      if (drainer.hasMore()) {
        turns.wake();
      }
    }
    String trouble = news.trouble();
    node.health.update(subject, trouble != null ? trouble : shipper.trouble());
  }
}
