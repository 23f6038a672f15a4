package org.evencast.bench.peers;

import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;
import org.evencast.bench.lab.ReleaseOne;

/** The programs compared. */
enum Program {
  EVENCAST,
  /** Evencast when it may send in bursts, and so wake less often. */
  EVENCAST_BURST,
  RELEASE_1,
  UFTP,
  UDPCAST,
  LIBNORM,
  /** No rival, but a measure of what the cores allow. */
  FLOOR;

  static final List<Program> PEERS = List.of(UFTP, UDPCAST, LIBNORM);

  /** The settings worth trying, the likeliest first. A row's own rate replaces theirs. */
  List<Candidate> candidates(Row row) {
    return switch (this) {
      case EVENCAST ->
          EvencastContender.candidates(row, row == Row.FOUR ? "segment-size = 'auto'" : "");
      case EVENCAST_BURST -> EvencastContender.candidates(row, "burst = '2 ms'");
      case RELEASE_1 -> EvencastContender.candidates(row, "");
      case UFTP -> Uftp.candidates(row);
      case UDPCAST -> Udpcast.candidates(row);
      case LIBNORM -> Libnorm.candidates(row);
      case FLOOR -> Floor.candidates();
    };
  }

  Contender on(Stage stage, Row row, Candidate first) {
    return switch (this) {
      case EVENCAST, EVENCAST_BURST ->
          new EvencastContender(stage, first, UnaryOperator.identity());
      case RELEASE_1 ->
          new EvencastContender(stage, first, ReleaseOne.install(stage.sender().lab())::run);
      case UFTP -> new Uftp(stage);
      case UDPCAST -> new Udpcast(stage, row.loss > 0);
      case LIBNORM -> new Libnorm(stage);
      case FLOOR -> new Floor(stage, row.offload);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
