package org.evencast.client.publish;

import static org.evencast.client.staging.StagingAreas.parentOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.evencast.client.ledger.Intent;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.publish.Destinations.Refusal;
import org.evencast.client.publish.Job.Move;
import org.evencast.client.staging.DiskTroubles;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.CrashPoints;
import org.jspecify.annotations.Nullable;

/** Carries out recorded intents, and keeps those that the disk will not take for now. */
final class Mover {
  private final Ledger ledger;
  private final StagingAreas areas;
  private final DiskTroubles troubles;
  private final FileListener listener;
  private final boolean durable;
  private final List<Move> stuck = new ArrayList<>();

  Mover(
      Ledger ledger,
      StagingAreas areas,
      DiskTroubles troubles,
      FileListener listener,
      boolean durable) {
    this.ledger = ledger;
    this.areas = areas;
    this.troubles = troubles;
    this.listener = listener;
    this.durable = durable;
  }

  int stuck() {
    return stuck.size();
  }

  /** Keeps a move for {@link #retry}. */
  void keep(Move move) {
    stuck.add(move);
  }

  /** Renames the files in order, and records them as delivered. */
  void move(List<Move> moves, Destinations destinations) {
    List<Move> moved = new ArrayList<>(moves.size());
    for (Move move : moves) {
      if (rename(move, destinations)) {
        moved.add(move);
        CrashPoints.reach("client.renamed");
      }
    }
    if (moved.isEmpty()) {
      return;
    }
    try {
      if (durable) {
        destinations.flush();
      }
    } catch (IOException e) {
      // The files are in sight and cannot be called back.
      troubles.report(moved.get(0).directory(), moved.get(0).directory(), e);
    }
    record(moved);
  }

  /** Records files that are in their places. */
  void record(List<Move> moved) {
    when(
        ledger.done(moved.stream().map(Move::intent).toList()),
        () -> {
          CrashPoints.reach("client.recorded");
          moved.forEach(move -> listener.delivered(move.delivery()));
        },
        moved,
        true);
  }

  /** Tells the ledger that a staged file is gone without having been published. */
  void withdraw(Move move) {
    when(
        ledger.withdraw(List.of(move.intent()), "the staged file vanished"),
        () -> {},
        List.of(move),
        false);
  }

  /** Tries the stuck moves again, except those that a newer version has overtaken. */
  void retry() {
    if (stuck.isEmpty()) {
      return;
    }
    List<Intent> confirmed = await(ledger.confirm(stuck.stream().map(Move::intent).toList()));
    if (confirmed == null) {
      return;
    }
    Set<Intent> newest = new HashSet<>(confirmed);
    List<Move> moves = new ArrayList<>();
    Destinations destinations = new Destinations(areas);
    List<Move> due = List.copyOf(stuck);
    stuck.clear();
    for (Move move : due) {
      if (!newest.contains(move.intent())) {
        StagingAreas.delete(move.staged());
        move.job().account(1, true);
      } else if (attempt(move, () -> destinations.prepare(move.directory(), name(move)))) {
        moves.add(move);
      }
    }
    move(moves, destinations);
  }

  /** Lets go of the stuck moves. Their intents and staged files wait for the next start. */
  void stop() {
    stuck.forEach(move -> move.job().account(1, false));
    stuck.clear();
  }

  private boolean rename(Move move, Destinations destinations) {
    Path target = move.delivery().path();
    return attempt(
        move, () -> destinations.rename(move.staged(), move.directory(), name(move), target));
  }

  private interface Step {
    void run() throws IOException, Refusal;
  }

  private boolean attempt(Move move, Step step) {
    try {
      step.run();
      return true;
    } catch (Refusal e) {
      // Deleted before the ledger knows, the file would pass for published after a crash.
      when(
          ledger.refuse(List.of(move.intent()), e.cause()),
          () -> {
            StagingAreas.delete(move.staged());
            listener.refused(move.delivery().stream(), name(move), e.cause());
          },
          List.of(move),
          true);
    } catch (IOException e) {
      troubles.report(move.directory(), parentOf(move.delivery().path()), e);
      if (Files.notExists(move.staged())) {
        withdraw(move);
      } else {
        stuck.add(move);
      }
    }
    return false;
  }

  private static String name(Move move) {
    return move.intent().name();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failure reaches the jobs.
  private static void when(
      CompletableFuture<?> commit, Runnable then, List<Move> moves, boolean settles) {
    commit
        .thenRun(then)
        .whenComplete(
            (unused, failure) ->
                moves.forEach(move -> move.job().account(1, settles && failure == null)));
  }

  /** The ledger's answer, or null if it could not record the work, which it reports itself. */
  static <T> @Nullable T await(CompletableFuture<T> answer) {
    try {
      return answer.join();
    } catch (CompletionException e) {
      return null;
    }
  }
}
