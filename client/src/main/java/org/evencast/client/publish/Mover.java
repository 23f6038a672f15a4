package org.evencast.client.publish;

import static org.evencast.client.staging.StagingAreas.parentOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.Intent;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.publish.Destinations.Obstacle;
import org.evencast.client.publish.Destinations.Refusal;
import org.evencast.client.settings.Handling.IfExists;
import org.evencast.client.settings.Limits;
import org.evencast.client.staging.DiskTroubles;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.files.DiskErrors;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/** Carries out recorded intents, and keeps those that the disk will not take for now. */
final class Mover {
  private static final CompletableFuture<@Nullable Void> DONE =
      CompletableFuture.completedFuture(null);

  private final WaitingMoves waiting;

  /** In their places, but not to be recorded until their directories have been flushed. */
  private final List<Move> unflushed = new ArrayList<>();

  private final Executor worker;
  private final Ledger ledger;
  private final StagingAreas areas;
  private final DiskTroubles troubles;
  private final FileListener listener;
  private final StreamSubscriptions subscriptions;
  private final boolean durable;

  Mover(
      Executor worker,
      Ledger ledger,
      StagingAreas areas,
      DiskTroubles troubles,
      FileListener listener,
      StreamSubscriptions subscriptions,
      Limits limits,
      boolean durable) {
    this.worker = worker;
    this.ledger = ledger;
    this.areas = areas;
    this.troubles = troubles;
    this.listener = listener;
    this.subscriptions = subscriptions;
    this.durable = durable;
    waiting = new WaitingMoves(ledger.batchFiles() / 2, limits);
  }

  /** Renames the files in order, flushes their directories, and tells the ledger. */
  CompletableFuture<@Nullable Void> move(List<Move> moves, NameChooser names) {
    return new Renames(moves, names, waitingFiles() > 0).proceed();
  }

  /** How many moves wait for their destinations. */
  int waitingFiles() {
    return waiting.size() + unflushed.size();
  }

  /** Whether the object has files for a broken destination, for which too many moves wait. */
  boolean isBackedUp(VerifiedObject object) {
    return waiting.isBackedUp(
        object.files().stream()
            .map(
                file ->
                    subscriptions.destination(
                        object.stream().id(), object.directory(), file.name())));
  }

  /** A chooser that avoids the names which the waiting moves are to get. */
  NameChooser newNameChooser() {
    return new NameChooser(waiting::hasTarget);
  }

  /** Leaves a move to the next {@link #retry}. */
  void postpone(Move move) {
    waiting.add(move);
  }

  /** Records files that an earlier attempt has put in their places, and may not have flushed. */
  void flushAndRecord(List<Move> moved) {
    Map<Path, List<Move>> byTop = moved.stream().collect(Collectors.groupingBy(move -> move.top));
    for (List<Move> moves : byTop.values()) {
      Destinations destinations = new Destinations(areas, durable);
      moves.forEach(destinations::doubt);
      flushAndRecord(destinations, moves);
    }
  }

  private void flushAndRecord(Destinations destinations, List<Move> moved) {
    try {
      destinations.flush();
    } catch (IOException e) {
      troubles.report(moved.get(0).top, moved.get(0).directory, e);
      unflushed.addAll(moved);
      return;
    }
    CompletableFuture<?> recorded =
        ledger
            .done(moved.stream().map(move -> move.intent).toList())
            .thenRun(
                () -> {
                  CrashPoints.reach("client.recorded");
                  moved.forEach(move -> listener.delivered(move.delivery()));
                });
    endAfter(recorded, moved, PublishOutcome.SETTLED);
  }

  /** Tells the ledger that a staged file is gone without having been published. */
  void withdraw(Move move) {
    endAfter(
        ledger.withdraw(List.of(move.intent), "the staged file vanished"),
        List.of(move),
        PublishOutcome.DISK_ERROR);
  }

  /** Tries the waiting moves again, except those that a newer version has overtaken. */
  CompletableFuture<@Nullable Void> retry() {
    List<Move> moved = List.copyOf(unflushed);
    unflushed.clear();
    flushAndRecord(moved);
    if (waiting.size() == 0) {
      return DONE;
    }
    return answer(ledger.confirm(waiting.intents()))
        .thenCompose(newest -> newest.isEmpty() ? DONE : retry(new HashSet<>(newest.get())));
  }

  private CompletableFuture<@Nullable Void> retry(Set<Intent> newest) {
    List<Move> moves = new ArrayList<>();
    for (Move move : waiting.takeAll()) {
      if (newest.contains(move.intent)) {
        moves.add(move);
      } else {
        drop(move);
      }
    }
    Set<Path> promised = moves.stream().map(Move::target).collect(Collectors.toSet());
    return new Renames(moves, new NameChooser(promised::contains), true).proceed();
  }

  /** Lets go of the waiting moves. Their intents and staged files wait for the next start. */
  void stop() {
    waiting.takeAll().forEach(move -> move.end(PublishOutcome.DISK_ERROR));
    unflushed.forEach(move -> move.end(PublishOutcome.DISK_ERROR));
    unflushed.clear();
  }

  /** The ledger has superseded the file. */
  private static void drop(Move move) {
    StagingAreas.delete(move.staged);
    move.end(PublishOutcome.SETTLED);
  }

  /** The staged file goes last: were it gone first, a restart would take it for published. */
  private void settle(Move move, FileState state, String cause) {
    boolean refused = state == FileState.LOST;
    CompletableFuture<?> recorded =
        ledger
            .forgo(move.intent, state, cause)
            .thenRun(
                () -> {
                  StagingAreas.delete(move.staged);
                  if (refused) {
                    listener.refused(move.stream, move.intent.name(), cause);
                  }
                });
    endAfter(recorded, List.of(move), refused ? PublishOutcome.REFUSED : PublishOutcome.SETTLED);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failure becomes the files' outcome.
  private static void endAfter(CompletableFuture<?> commit, List<Move> moves, PublishOutcome how) {
    commit.whenComplete(
        (unused, failure) ->
            moves.forEach(move -> move.end(failure == null ? how : PublishOutcome.DISK_ERROR)));
  }

  /** The ledger's answer, on the worker. None if it could not commit, which it reports itself. */
  private <T> CompletableFuture<Optional<T>> answer(CompletableFuture<T> commit) {
    return commit.handleAsync((value, failure) -> Optional.ofNullable(value), worker);
  }

  /** The renames of one batch. They pause while the ledger records another name for a file. */
  private final class Renames {
    private final Destinations destinations = new Destinations(areas, durable);
    private final Map<StreamId, IfExists> policies = new HashMap<>();
    private final List<Move> moved = new ArrayList<>();
    private final Deque<Move> left;
    private final NameChooser names;

    /** After trouble, a directory that exists may be one whose name has yet to be flushed. */
    Renames(List<Move> moves, NameChooser names, boolean afterTrouble) {
      left = new ArrayDeque<>(moves);
      this.names = names;
      if (afterTrouble) {
        moves.forEach(destinations::doubt);
      }
    }

    CompletableFuture<@Nullable Void> proceed() {
      while (!left.isEmpty()) {
        Move move = left.remove();
        String otherName = attempt(move);
        if (otherName != null) {
          return answer(ledger.rename(move.intent, move.stream.server(), otherName))
              .thenAccept(renamed -> takeName(move, renamed))
              .thenCompose(unused -> proceed());
        }
      }
      if (!moved.isEmpty()) {
        flushAndRecord(destinations, moved);
      }
      return DONE;
    }

    /** Returns another name to try, if the file's own is taken. Otherwise it is dealt with. */
    private @Nullable String attempt(Move move) {
      IfExists ifExists =
          policies.computeIfAbsent(move.stream, id -> subscriptions.handling(id).ifExists());
      try {
        if (destinations.publish(move, ifExists == IfExists.REPLACE)) {
          moved.add(move);
          CrashPoints.reach("client.renamed");
          return null;
        }
        String name =
            ifExists == IfExists.KEEP
                ? null
                : names.choose(move.directory, move.plainName, ifExists);
        if (name == null) {
          settle(move, FileState.FILTERED, CauseTexts.EXISTS);
        }
        return name;
      } catch (Refusal e) {
        settle(move, FileState.LOST, e.cause());
      } catch (Obstacle e) {
        troubles.report(move.top, move.target(), e);
        if (!waiting.addBlocked(move)) {
          settle(move, FileState.LOST, DiskErrors.describe(move.target(), e));
        }
      } catch (IOException e) {
        troubles.report(move.top, parentOf(move.target()), e);
        if (Files.notExists(move.staged) && areas.mounts().areMounted(move.staged)) {
          withdraw(move);
        } else {
          waiting.add(move);
        }
      }
      return null;
    }

    private void takeName(Move move, Optional<List<Intent>> renamed) {
      if (renamed.isEmpty()) {
        waiting.add(move);
      } else if (renamed.get().isEmpty()) {
        drop(move);
      } else {
        move.intent = renamed.get().get(0);
        left.addFirst(move);
      }
    }
  }
}
