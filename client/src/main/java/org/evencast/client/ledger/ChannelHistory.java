package org.evencast.client.ledger;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.evencast.wire.Lineage.Ancestor;
import org.evencast.wire.Position;
import org.evencast.wire.Status;

/** Compares a stream's status with the streams of its channel that are on record. Does no I/O. */
final class ChannelHistory {
  private final Status status;
  private final List<StreamLedger> known;

  ChannelHistory(Status status, Collection<StreamLedger> ofChannel) {
    this.status = status;
    known = ofChannel.stream().sorted(Comparator.comparingLong(StreamLedger::key)).toList();
  }

  /**
   * Whether a signed status is from an earlier run than the station has moved on to. A new stream
   * that continues one on record is believed anyway, since a spare's clock may have been ahead.
   */
  boolean isReplayed() {
    if (known.isEmpty() || status.runMs() >= known.get(known.size() - 1).runMs()) {
      return false;
    }
    return find(status.stream().epoch()).isPresent()
        || ancestors().stream().noneMatch(ancestor -> find(ancestor.epoch()).isPresent());
  }

  /** The stream that the station followed last before this run of the server. */
  Optional<StreamLedger> predecessor() {
    return known.stream()
        .filter(stream -> stream.runMs() != status.runMs())
        .reduce((earlier, later) -> later);
  }

  /**
   * Whether all of the stream is owed to the station, since it began after the station had joined.
   */
  boolean isOwedWhole() {
    return status.lineage().replaced()
        ? status.stream().epoch() > followedSince()
        : predecessor().isPresent();
  }

  /** Whether it may have been on record once, so that following it would double its files. */
  boolean wasFolded() {
    return status.lineage().replaced() && status.stream().epoch() <= foldedEpoch();
  }

  /** The ancestors that came and went without the station hearing of them. */
  List<Ancestor> unheardAncestors() {
    long after = Math.max(followedSince(), foldedEpoch());
    return ancestors().stream()
        .filter(
            ancestor ->
                ancestor.epoch() > after
                    && ancestor.end().object() > ancestor.first().object()
                    && find(ancestor.epoch()).isEmpty())
        .toList();
  }

  /** Where the predecessor ends, if the server vouches for all the time since. */
  Optional<Position> vouchedEnd(StreamLedger predecessor) {
    List<Ancestor> since =
        ancestors().stream()
            .dropWhile(ancestor -> ancestor.epoch() != predecessor.id().epoch())
            .toList();
    return since.stream().allMatch(Ancestor::unbroken)
        ? since.stream().findFirst().map(Ancestor::end)
        : Optional.empty();
  }

  /** The lowest epoch from before this run. Earlier streams come in turns, and so in any order. */
  private long followedSince() {
    return known.stream()
        .filter(stream -> stream.runMs() != status.runMs())
        .mapToLong(stream -> stream.id().epoch())
        .min()
        .orElse(Long.MAX_VALUE);
  }

  private long foldedEpoch() {
    return known.stream().mapToLong(StreamLedger::foldedEpoch).max().orElse(0);
  }

  private Optional<StreamLedger> find(long epoch) {
    return known.stream().filter(stream -> stream.id().epoch() == epoch).findFirst();
  }

  private List<Ancestor> ancestors() {
    return status.lineage().ancestors();
  }
}
