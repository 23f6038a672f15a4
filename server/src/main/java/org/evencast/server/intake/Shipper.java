package org.evencast.server.intake;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.AccessMode;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import org.evencast.common.bucket.BucketException;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.metrics.Counters;
import org.evencast.common.threads.Supervisor;
import org.evencast.server.cluster.Claims;
import org.evencast.server.core.Lane;
import org.evencast.server.inbox.InboxFile;
import org.evencast.server.inbox.WatchedInbox;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.UnrecordedObjects;
import org.jspecify.annotations.Nullable;

/**
 * Takes files from a node's inbox through the steps of their {@link Claims}, on the threads for
 * their size. Whatever fails before they are recorded leaves them in the inbox, to be offered
 * again. Thread-safe.
 */
final class Shipper implements InboxDrainer.Taker {
  private record Trouble(String reason, long atNs) {}

  /** Files that the cluster has, and that could not be removed yet. */
  private record Removal(long ticket, long claim, List<InboxOriginal> originals) {}

  private final UploadingIntake.Node node;
  private final UploadingIntake.Sink channel;
  private final WatchedInbox inbox;
  private final Claims claims;
  private final IntakeTurns turns;
  private final ContentDirectory spool;
  private final Compressor compressor;

  /** Holds each name until its file has left the inbox, so versions go one after another. */
  private final UnrecordedObjects underWay;

  private final Map<Lane, Slots> slots = new ConcurrentHashMap<>();

  /**
   * Lets one parcel be under way at a time, so that they are recorded in the order of the inbox.
   */
  private final Slots inOrder;

  private final Map<Object, CompletableFuture<?>> running = new ConcurrentHashMap<>();
  private final Queue<Removal> stuck = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Trouble trouble;

  Shipper(
      UploadingIntake.Node node,
      UploadingIntake.Sink channel,
      WatchedInbox inbox,
      UnrecordedObjects underWay,
      IntakeTurns turns) {
    this.node = node;
    this.channel = channel;
    this.inbox = inbox;
    this.underWay = underWay;
    this.turns = turns;
    String name = channel.config().name();
    claims = new Claims(node.database(), name);
    spool = node.spool();
    inOrder = new Slots(1, node.lanes().threads(Lane.SMALL));
    compressor =
        new Compressor(
            node.clock(),
            name,
            spool,
            node.disk(),
            () -> channel.config().coding().compress(),
            false);
  }

  /** Sees to the files that an earlier run had queued and not removed. Nothing is taken before. */
  CompletableFuture<?> recover() {
    return track(
        claims
            .recover()
            .thenAccept(
                leftovers -> {
                  for (Claims.Leftover leftover : leftovers) {
                    List<InboxOriginal> originals = InboxOriginal.decode(leftover.originals());
                    long ticket = underWay.begin(0);
                    underWay.name(ticket, originals.stream().map(InboxOriginal::name).toList());
                    stuck.add(new Removal(ticket, leftover.id(), originals));
                  }
                }));
  }

  @Override
  public void take(List<InboxFile> offered) {
    Map<String, InboxFile> files = new LinkedHashMap<>();
    Set<Path> writable = new HashSet<>();
    for (InboxFile file : offered) {
      if (isRemovable(file, writable)
          && (underWay.holds(file.name()) || files.putIfAbsent(file.name(), file) != null)) {
        inbox.retryLater(file);
      }
    }
    if (files.isEmpty()) {
      return;
    }
    long bytes = files.values().stream().mapToLong(InboxFile::size).sum();
    long ticket = underWay.begin(bytes);
    underWay.name(ticket, List.copyOf(files.keySet()));
    Claims.Place place = claims.takePlace();
    Lane lane = Lane.of(bytes);
    Supervisor.follow(
        track(
                slotsOf(lane)
                    .run(
                        () ->
                            node.lanes()
                                .shared(lane)
                                .run(
                                    () ->
                                        ship(
                                            ticket,
                                            place,
                                            List.copyOf(files.values()),
                                            node.lanes().threads(lane)))))
            .thenRun(turns::wake));
  }

  /** Whether small files wait for a thread. More of them had better gather into larger bundles. */
  boolean isCrowded() {
    return slotsOf(Lane.SMALL).isCrowded();
  }

  /** Tries again to remove what could not be removed. */
  void retryRemovals() {
    for (int i = stuck.size(); i > 0; i--) {
      remove(requireNonNull(stuck.poll()));
    }
  }

  /** Why files have lately stayed in the inbox, or null. The bucket reports its own trouble. */
  @Nullable String trouble() {
    Trouble last = trouble;
    return last == null || node.clock().nanos() - last.atNs > FileTaker.STALE_TROUBLE_NS
        ? null
        : last.reason;
  }

  /** Completes once all that is under way has ended, in whatever way. */
  CompletableFuture<?> ended() {
    return CompletableFuture.allOf(running.values().toArray(CompletableFuture<?>[]::new))
        .handle((done, error) -> true);
  }

  /**
   * A file that could not leave the inbox is not sent. {@code writable} are the directories that
   * have passed.
   */
  private boolean isRemovable(InboxFile file, Set<Path> writable) {
    Path directory = requireNonNull(file.path().getParent());
    try {
      if (!writable.contains(directory)) {
        directory.getFileSystem().provider().checkAccess(directory, AccessMode.WRITE);
        writable.add(directory);
      }
      return true;
    } catch (AccessDeniedException e) {
      inbox.refuseForNow(file, "it cannot be moved out of " + DiskErrors.describe(directory, e));
    } catch (IOException e) {
      leaveOut(file, e instanceof NoSuchFileException ? null : e);
    }
    return false;
  }

  private CompletableFuture<?> ship(
      long ticket, Claims.Place place, List<InboxFile> files, Executor threads) {
    return CompletableFuture.supplyAsync(
            () ->
                Parcel.read(
                    inbox, turns.isStopped() ? List.of() : files, turns::isStopped, this::leaveOut),
            threads)
        .thenCompose(
            parcel -> {
              if (parcel.files.isEmpty()) {
                underWay.end(ticket);
                return claims.leave(place).thenApply(left -> true);
              }
              return claim(ticket, place, parcel, threads);
            });
  }

  private CompletableFuture<Boolean> claim(
      long ticket, Claims.Place place, Parcel parcel, Executor threads) {
    Claims.Offer offer = parcel.offer(channel.config().duplicates());
    return claims
        .open(offer, place)
        .thenComposeAsync(
            claim -> {
              SealedObject object = upload(parcel, claim);
              return claims
                  .conclude(offer, claim, object)
                  .thenApply(conclusion -> count(conclusion, ticket, claim, object))
                  .thenComposeAsync(
                      verdict -> follow(verdict, ticket, parcel, claim, threads), threads);
            },
            threads);
  }

  /** Returns null if nothing was uploaded. */
  private @Nullable SealedObject upload(Parcel parcel, Claims.Claim claim) {
    if (claim.duplicates().size() == parcel.files.size()) {
      return null;
    }
    try {
      SealedObject object =
          parcel.upload(claim, compressor, spool, turns::isStopped, channel::upload);
      CrashPoints.reach("node.uploaded");
      return object;
    } catch (IOException e) {
      if (!(e instanceof BucketException
          || e instanceof Parcel.Overtaken
          || e instanceof NoSuchFileException)) {
        complain(parcel.files.get(0).path(), e);
      }
      return null;
    }
  }

  private Claims.Verdict count(
      Claims.Conclusion conclusion,
      long ticket,
      Claims.Claim claim,
      @Nullable SealedObject object) {
    channel.concluded(conclusion);
    if (conclusion.verdict() == Claims.Verdict.RECORDED) {
      underWay.resume(ticket, 0); // The queue counts its bytes now.
      Counters<QueueCounter> counters = channel.counters();
      counters.add(QueueCounter.FILES_DUPLICATE, claim.duplicates().size());
      counters.add(QueueCounter.DUPLICATES_FORGOTTEN, conclusion.forgotten());
      if (object != null) {
        counters.add(QueueCounter.FILES_QUEUED, object.files());
        counters.add(QueueCounter.BYTES_SAVED, object.originalSize() - object.size());
      }
    }
    return conclusion.verdict();
  }

  private CompletableFuture<Boolean> follow(
      Claims.Verdict verdict, long ticket, Parcel parcel, Claims.Claim claim, Executor threads) {
    switch (verdict) {
      case OUTDATED -> {
        return claim(ticket, claims.takePlace(), parcel, threads);
      }
      case RECORDED -> {
        CrashPoints.reach("node.recorded");
        remove(new Removal(ticket, claim.id(), parcel.originals));
        parcel.files.forEach(inbox::taken);
      }
      case ABANDONED -> {
        underWay.end(ticket);
        parcel.files.forEach(inbox::retryLater);
      }
    }
    return CompletableFuture.completedFuture(true);
  }

  private void remove(Removal removal) {
    try {
      InboxOriginal.removeAll(inbox, removal.claim, removal.originals);
      underWay.end(removal.ticket);
      Supervisor.follow(claims.close(removal.claim));
    } catch (IOException e) {
      complain(inbox.directory(), e);
      stuck.add(removal);
    }
  }

  private void leaveOut(InboxFile file, @Nullable IOException error) {
    if (error != null && !turns.isStopped()) {
      complain(file.path(), error);
    }
    inbox.retryLater(file);
  }

  private void complain(Path path, IOException error) {
    trouble = new Trouble(DiskErrors.describe(path, error), node.clock().nanos());
  }

  private Slots slotsOf(Lane lane) {
    return channel.config().policy().keepsOrder()
        ? inOrder
        : slots.computeIfAbsent(lane, node.lanes()::newSlots);
  }

  private CompletableFuture<?> track(CompletableFuture<?> work) {
    Object key = new Object();
    running.put(key, work);
    return work.whenComplete((result, error) -> running.remove(key));
  }
}
