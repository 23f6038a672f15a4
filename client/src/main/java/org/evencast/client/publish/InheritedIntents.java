package org.evencast.client.publish;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.evencast.client.ledger.Intent;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.PathText;
import org.evencast.client.publish.VerifiedObject.Member;
import org.evencast.client.settings.Placement;
import org.evencast.client.staging.DiskTroubles;
import org.evencast.client.staging.ObjectKey;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.Utf8Paths;
import org.evencast.wire.StreamId;

/**
 * Completes the intents that the last run left open. A file that is still in staging has yet to be
 * renamed, and one that is not was renamed before the run ended. Confined to the publisher.
 */
final class InheritedIntents {
  private record Inherited(Intent intent, Publication publication, StreamId stream) {}

  private final StagingAreas areas;
  private final DiskTroubles troubles;
  private final StreamSubscriptions subscriptions;
  private final Mover mover;

  /** Whether these were carried out cannot be seen until their disk is mounted. */
  private List<Inherited> undecided = new ArrayList<>();

  InheritedIntents(
      StagingAreas areas, DiskTroubles troubles, StreamSubscriptions subscriptions, Mover mover) {
    this.areas = areas;
    this.troubles = troubles;
    this.subscriptions = subscriptions;
    this.mover = mover;
  }

  /** Takes on the open intents, and returns the outcome of each object that has some. */
  Map<ObjectKey, CompletableFuture<PublishOutcome>> load(Ledger ledger) {
    List<Intent> open = ledger.openIntents();
    Map<ObjectKey, Publication> objects = new HashMap<>();
    Map<ObjectKey, CompletableFuture<PublishOutcome>> outcomes = new TreeMap<>();
    open.stream()
        .collect(Collectors.groupingBy(Intent::key))
        .forEach((key, intents) -> objects.put(key, new Publication(intents.size(), 0)));
    for (Intent intent : open) {
      Publication publication = Objects.requireNonNull(objects.get(intent.key()));
      StreamId stream = Objects.requireNonNull(ledger.stream(intent.stream())).id();
      undecided.add(new Inherited(intent, publication, stream));
      outcomes.put(intent.key(), publication.outcome());
    }
    return outcomes;
  }

  int size() {
    return undecided.size();
  }

  /** Hands to the mover each intent whose fate can be seen now. */
  void decide() {
    List<Inherited> all = undecided;
    undecided = new ArrayList<>();
    List<Move> published = new ArrayList<>();
    all.forEach(inherited -> decide(inherited, published));
    if (!published.isEmpty()) {
      mover.flushAndRecord(published);
    }
  }

  /** Leaves the undecided ones to the next start. */
  void stop() {
    undecided.forEach(inherited -> inherited.publication.fileEnded(PublishOutcome.DISK_ERROR));
    undecided.clear();
  }

  private void decide(Inherited inherited, List<Move> published) {
    Intent intent = inherited.intent;
    Path directory = PathText.toPath(areas.home().getFileSystem(), intent.directory());
    Path target = Utf8Paths.resolve(directory, intent.name());
    Path staged = areas.find(intent.stagedName());
    Path found = staged == null ? target : staged;
    Member file = new Member(intent.name(), sizeOrZero(found), 0, found, true, null);
    Placement placement =
        subscriptions
            .of(inherited.stream)
            .map(subscription -> subscription.placed(inherited.stream, directory, intent.name()))
            .orElse(new Placement(directory, directory, null));
    Move move = new Move(inherited.publication, inherited.stream, placement, intent, file, 0);
    if (staged != null) {
      move.mayHaveOtherCopies = true;
      mover.postpone(move);
      return;
    }
    try {
      areas.mounts().require(target);
    } catch (IOException e) {
      troubles.report(move.top, target, e);
      undecided.add(inherited);
      return;
    }
    if (areas.lacksAreaAbove(target) && !Files.exists(target)) {
      mover.withdraw(move);
    } else {
      published.add(move);
    }
  }

  private static long sizeOrZero(Path file) {
    try {
      return Files.size(file);
    } catch (IOException e) {
      return 0;
    }
  }
}
