package org.evencast.client.publish;

import static org.evencast.client.staging.StagingAreas.parentOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.evencast.client.ledger.Causes;
import org.evencast.client.ledger.Intent;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.State;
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
  final WaitingMoves waiting;

  private final Ledger ledger;
  private final StagingAreas areas;
  private final DiskTroubles troubles;
  private final FileListener listener;
  private final Rules rules;
  private final boolean durable;

  Mover(
      Ledger ledger,
      StagingAreas areas,
      DiskTroubles troubles,
      FileListener listener,
      Rules rules,
      Limits limits,
      boolean durable) {
    this.ledger = ledger;
    this.areas = areas;
    this.troubles = troubles;
    this.listener = listener;
    this.rules = rules;
    this.durable = durable;
    waiting = new WaitingMoves(ledger.batchFiles() / 2, limits);
  }

  /** Renames the files in order, and records them as delivered. */
  void move(List<Move> moves, Namesakes namesakes) {
    Destinations destinations = new Destinations(areas, durable);
    Map<StreamId, IfExists> policies = new HashMap<>();
    List<Move> moved = new ArrayList<>(moves.size());
    for (Move move : moves) {
      IfExists ifExists =
          policies.computeIfAbsent(move.stream, id -> rules.handling(id).ifExists());
      if (attempt(move, ifExists, destinations, namesakes)) {
        moved.add(move);
        CrashPoints.reach("client.renamed");
      }
    }
    if (moved.isEmpty()) {
      return;
    }
    try {
      destinations.flush();
    } catch (IOException e) {
      // The files are in sight and cannot be called back.
      troubles.report(moved.get(0).top, moved.get(0).directory, e);
    }
    record(moved);
  }

  /** Records files that are in their places. */
  void record(List<Move> moved) {
    when(
        ledger.done(moved.stream().map(move -> move.intent).toList()),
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
        ledger.withdraw(List.of(move.intent), "the staged file vanished"),
        () -> {},
        List.of(move),
        false);
  }

  /** Tries the waiting moves again, except those that a newer version has overtaken. */
  void retry() {
    List<Intent> confirmed = waiting.size() == 0 ? null : await(ledger.confirm(waiting.intents()));
    if (confirmed == null) {
      return;
    }
    Set<Intent> newest = new HashSet<>(confirmed);
    List<Move> moves = new ArrayList<>();
    for (Move move : waiting.takeAll()) {
      if (newest.contains(move.intent)) {
        moves.add(move);
      } else {
        drop(move);
      }
    }
    Set<Path> promised = moves.stream().map(Move::target).collect(Collectors.toSet());
    move(moves, new Namesakes(promised::contains));
  }

  /** Lets go of the waiting moves. Their intents and staged files wait for the next start. */
  void stop() {
    waiting.takeAll().forEach(move -> move.job.account(1, false));
  }

  /** Returns whether the file is in its place. If not, it has been dealt with, or waits. */
  private boolean attempt(
      Move move, IfExists ifExists, Destinations destinations, Namesakes namesakes) {
    try {
      while (!destinations.publish(move, ifExists == IfExists.REPLACE)) {
        String name =
            ifExists == IfExists.KEEP
                ? null
                : namesakes.choose(move.directory, move.plainName, ifExists);
        if (name == null) {
          settle(move, State.FILTERED, Causes.EXISTS);
          return false;
        }
        if (!rename(move, name)) {
          return false;
        }
      }
      return true;
    } catch (Refusal e) {
      settle(move, State.LOST, e.cause());
    } catch (Obstacle e) {
      troubles.report(move.top, move.target(), e);
      if (!waiting.addBlocked(move)) {
        settle(move, State.LOST, DiskErrors.describe(move.target(), e));
      }
    } catch (IOException e) {
      troubles.report(move.top, parentOf(move.target()), e);
      if (Files.notExists(move.staged) && areas.mounts().areMounted(move.staged)) {
        withdraw(move);
      } else {
        waiting.add(move);
      }
    }
    return false;
  }

  /** Records another name for a file whose own has just been taken. Returns whether to go on. */
  private boolean rename(Move move, String name) {
    List<Intent> renamed = await(ledger.rename(move.intent, move.stream.server(), name));
    if (renamed == null) {
      waiting.add(move);
      return false;
    }
    if (renamed.isEmpty()) {
      drop(move);
      return false;
    }
    move.intent = renamed.get(0);
    return true;
  }

  /** The ledger has superseded the file. */
  private static void drop(Move move) {
    StagingAreas.delete(move.staged);
    move.job.account(1, true);
  }

  /** Deleted before the ledger knows, the file would pass for published after a crash. */
  private void settle(Move move, State state, String cause) {
    when(
        ledger.forgo(move.intent, state, cause),
        () -> {
          StagingAreas.delete(move.staged);
          if (state == State.LOST) {
            move.job.refuse();
            listener.refused(move.stream, move.intent.name(), cause);
          }
        },
        List.of(move),
        true);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failure reaches the jobs.
  private static void when(
      CompletableFuture<?> commit, Runnable then, List<Move> moves, boolean settles) {
    commit
        .thenRun(then)
        .whenComplete(
            (unused, failure) ->
                moves.forEach(move -> move.job.account(1, settles && failure == null)));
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
