package org.evencast.client.publish;

import static org.evencast.client.staging.StagingAreas.parentOf;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.evencast.client.ledger.Arrival;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.Intent;
import org.evencast.client.ledger.PathText;
import org.evencast.client.publish.Destinations.Refusal;
import org.evencast.client.publish.VerifiedObject.Member;
import org.evencast.client.settings.Handling;
import org.evencast.client.settings.Placement;
import org.evencast.client.settings.Subscription;
import org.evencast.common.files.Durability;
import org.evencast.common.files.PermissionLine;
import org.jspecify.annotations.Nullable;

/** Files that share one flush and one transaction. */
final class PublishBatch {

  /** One file, and what the ledger is to make of it. Only one that is published has a place. */
  private record Placed(Member member, Arrival arrival, @Nullable Placement placement) {}

  /** Consecutive files of one object, from index {@code first}. */
  private record Slice(QueuedObject queued, int first, List<Placed> files) {}

  private final List<Slice> slices = new ArrayList<>();
  private final StreamSubscriptions subscriptions;
  private final NameChooser names;
  private final FileListener listener;
  private final Map<Path, String> texts = new HashMap<>();
  private final Set<String> comparedNames = new HashSet<>();
  private final Instant now;
  private int size;

  PublishBatch(
      StreamSubscriptions subscriptions, NameChooser names, FileListener listener, Instant now) {
    this.listener = listener;
    this.now = now;
    this.subscriptions = subscriptions;
    this.names = names;
  }

  int size() {
    return size;
  }

  /** Takes up to {@code most} of an object's files. Returns false if the next must wait. */
  boolean add(QueuedObject queued, int most) {
    int first = queued.taken();
    Subscription subscription = subscriptions.of(queued.object.stream().id()).orElse(null);
    List<Placed> files = new ArrayList<>();
    while (files.size() < most
        && queued.hasMore()
        && mayJoin(queued.object.files().get(queued.taken()), subscription)) {
      files.add(place(queued.take(), queued.object, subscription));
    }
    if (files.isEmpty()) {
      return false;
    }
    slices.add(new Slice(queued, first, files));
    size += files.size();
    return files.size() == most || !queued.hasMore();
  }

  /**
   * Unless files replace each other, each is promised a free name before the ledger tells the
   * duplicates. So a batch has each name once, or a duplicate could take it from a new version.
   */
  private boolean mayJoin(Member member, @Nullable Subscription subscription) {
    return subscription == null
        || subscription.handling().oneCopy() == null
        || subscription.handling().ifExists() == Handling.IfExists.REPLACE
        || comparedNames.add(member.name());
  }

  /** Makes the staged files and their names survive a power cut. */
  void flush() throws IOException {
    List<Path> files = new ArrayList<>();
    Set<Path> areas = new HashSet<>();
    for (Slice slice : slices) {
      for (Placed file : slice.files) {
        Path staged = file.member.staged();
        if (staged != null && file.placement != null) {
          areas.add(parentOf(staged));
          if (!file.member.flushed()) {
            files.add(staged);
          }
        }
      }
    }
    Durability.flushWithNames(files, areas);
  }

  /** Drops every file, and returns the destinations that they were for. */
  List<Path> abandon() {
    slices.forEach(slice -> slice.queued.abandonFrom(slice.first));
    return slices.stream().map(slice -> slice.queued.object.directory()).distinct().toList();
  }

  /** Records the intents. Completes on {@code worker}, with the renames to make, in order. */
  CompletableFuture<List<Move>> intend(Executor worker) {
    List<CompletableFuture<List<Intent>>> answers =
        slices.stream().map(PublishBatch::submit).toList();
    return CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
        .handleAsync((unused, failure) -> movesOf(answers), worker);
  }

  private List<Move> movesOf(List<CompletableFuture<List<Intent>>> answers) {
    List<Move> moves = new ArrayList<>(size);
    for (int i = 0; i < slices.size(); i++) {
      Slice slice = slices.get(i);
      if (answers.get(i).isCompletedExceptionally()) {
        slice.queued.abandonFrom(slice.first);
      } else {
        addMoves(slice, answers.get(i).getNow(List.of()), moves, listener);
      }
    }
    slices.forEach(slice -> slice.queued.sliceAnswered());
    return moves;
  }

  private Placed place(Member m, VerifiedObject object, @Nullable Subscription subscription) {
    Path top = object.directory();
    Handling handling = subscription == null ? Handling.DEFAULT : subscription.handling();
    if (!handling.wants(m.name())) {
      return new Placed(
          m, Arrival.filtered(m.name(), m.size(), m.queuedUs(), CauseTexts.FILTERED), null);
    }
    if (m.withdrawn()) {
      return new Placed(m, Arrival.withdrawn(m.name(), m.size(), m.queuedUs()), null);
    }
    if (m.staged() == null) {
      return new Placed(m, Arrival.expired(m.name(), m.size(), m.queuedUs()), null);
    }
    if (m.name().equals(PermissionLine.LIST_NAME)) {
      return new Placed(
          m,
          listener.takePermissions(object.stream().id(), m.staged())
              ? Arrival.filtered(m.name(), m.size(), m.queuedUs(), CauseTexts.PERMISSIONS_TAKEN)
              : Arrival.refused(m.name(), m.size(), m.queuedUs(), CauseTexts.PERMISSIONS_REFUSED),
          null);
    }
    Instant queued = m.queuedUs() == 0 ? now : Instant.ofEpochMilli(object.queuedAtUs(m) / 1000);
    Placement placement = new Placement(top, top, null);
    if (subscription != null) {
      placement = subscription.place(top, object.stream().id(), m.name(), queued);
      listener.arrived(object.stream().id(), subscription, placement.route());
    }
    Path directory = placement.directory();
    try {
      Destinations.check(m.name());
      String name = names.choose(directory, m.name(), handling.ifExists());
      Arrival.Content content = new Arrival.Content(m.name(), m.hash());
      if (name == null) {
        return new Placed(
            m,
            Arrival.filtered(m.name(), m.size(), m.queuedUs(), CauseTexts.EXISTS).with(content),
            null);
      }
      String text = texts.computeIfAbsent(directory, PathText::of);
      return new Placed(
          m, Arrival.file(name, m.size(), m.queuedUs(), text).with(content), placement);
    } catch (Refusal e) {
      return new Placed(m, Arrival.refused(m.name(), m.size(), m.queuedUs(), e.cause()), null);
    }
  }

  private static CompletableFuture<List<Intent>> submit(Slice slice) {
    List<Arrival> arrivals = slice.files.stream().map(Placed::arrival).toList();
    VerifiedObject object = slice.queued.object;
    return object.stream().intend(object.description(), slice.first, arrivals);
  }

  /** Turns intents into moves. The ledger has settled the slice's other files. */
  private static void addMoves(
      Slice slice, List<Intent> intents, List<Move> moves, FileListener listener) {
    VerifiedObject object = slice.queued.object;
    long firstFile = object.description().position().file() + slice.first;
    boolean[] intended = new boolean[slice.files.size()];
    for (Intent intent : intents) {
      int index = (int) (intent.file() - firstFile);
      Placed file = slice.files.get(index);
      intended[index] = true;

      moves.add(
          new Move(
              slice.queued.publication,
              object.stream().id(),
              Objects.requireNonNull(file.placement),
              intent,
              file.member,
              object.queuedAtUs(file.member)));
    }
    for (int i = 0; i < intended.length; i++) {
      if (!intended[i]) {
        endUnpublished(slice.queued, slice.files.get(i), listener);
      }
    }
  }

  private static void endUnpublished(QueuedObject queued, Placed file, FileListener listener) {
    Verifier.deleteAll(List.of(file.member));
    boolean refused = file.arrival.state() == FileState.LOST;
    if (refused) {
      String cause = Objects.requireNonNull(file.arrival.cause());
      listener.refused(queued.object.stream().id(), file.member.name(), cause);
    }
    queued.publication.fileEnded(refused ? PublishOutcome.REFUSED : PublishOutcome.SETTLED);
  }
}
