package org.evencast.client.publish;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.evencast.client.ledger.Intent;
import org.evencast.client.settings.Limits;

/**
 * The moves that the disk will not take for now, and the limits on them. Confined to the publisher.
 */
final class WaitingMoves {
  private final int mostOfAKind;
  private final Limits limits;
  private final List<Move> moves = new ArrayList<>();
  private final Set<Path> targets = new HashSet<>();
  private final Set<Path> brokenTops = new HashSet<>();
  private final Set<Publication> blockedObjects = new HashSet<>();
  private long blockedBytes;
  private int blocked;

  /**
   * Each move has a row that the ledger cannot prune, so {@code mostRows} bounds them: half for
   * those whose destination is broken, and half for those that are blocked.
   */
  WaitingMoves(int mostRows, Limits limits) {
    mostOfAKind = mostRows / 2;
    this.limits = limits;
  }

  int size() {
    return moves.size();
  }

  boolean hasTarget(Path target) {
    return targets.contains(target);
  }

  /** {@code tops} is looked at only if the limit is reached. */
  boolean isBackedUp(Stream<Path> tops) {
    return moves.size() - blocked >= mostOfAKind && tops.anyMatch(brokenTops::contains);
  }

  /** Keeps a move whose destination cannot be written. */
  void add(Move move) {
    brokenTops.add(move.top);
    keep(move);
  }

  /**
   * Keeps a move that a file or directory blocks, or returns false. These get half of the limits at
   * most, so that one bad name never stops the rest.
   */
  boolean addBlocked(Move move) {
    boolean fits =
        blockedObjects.contains(move.publication)
            || (2L * blockedObjects.size() < limits.incompleteFiles() - 1
                && 2 * (blockedBytes + move.publication.bytes()) <= limits.staging().bytes());
    if (!fits || blocked >= mostOfAKind) {
      return false;
    }
    blocked++;
    blockedBytes += blockedObjects.add(move.publication) ? move.publication.bytes() : 0;
    keep(move);
    return true;
  }

  List<Intent> intents() {
    return moves.stream().map(move -> move.intent).toList();
  }

  /** Hands over all, oldest first. */
  List<Move> takeAll() {
    List<Move> all = List.copyOf(moves);
    moves.clear();
    targets.clear();
    brokenTops.clear();
    blockedObjects.clear();
    blockedBytes = 0;
    blocked = 0;
    return all;
  }

  private void keep(Move move) {
    moves.add(move);
    targets.add(move.target());
  }
}
