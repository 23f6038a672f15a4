package org.evencast.bench.peers;

import java.util.Locale;
import org.evencast.common.units.Rate;

/** The programs compared. */
@SuppressWarnings("ImmutableEnumChecker") // Its fields are records of one number.
enum Program {
  EVENCAST(4_000),
  UFTP(0),
  UDPCAST(0),
  LIBNORM(2_000);

  /** The rate to set when speed is all that counts. Zero is a program's own "no limit". */
  final Rate flatOut;

  Program(long megabits) {
    this.flatOut = new Rate(megabits * 1_000_000);
  }

  Contender on(Stage stage, Rate wireRate) {
    return switch (this) {
      case EVENCAST -> new EvencastContender(stage, wireRate);
      case UFTP -> new Uftp(stage, wireRate);
      case UDPCAST -> new Udpcast(stage, wireRate);
      case LIBNORM -> new Libnorm(stage, wireRate);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
