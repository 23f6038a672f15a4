package org.evencast.bench.histories;

import java.util.List;
import java.util.stream.Stream;
import org.evencast.common.keys.KeyType;
import org.evencast.common.keys.OwnKey;

/** The keys of all histories. Making them is slow, and nothing depends on their bytes. */
final class Keys {
  /** The second replaces the first. Stations trust both. */
  static final List<OwnKey> SERVER = generate(KeyType.SERVER, 2);

  /** One for each station, and the last for a guest who never listens. */
  static final List<OwnKey> STATIONS = generate(KeyType.STATION, Plan.MOST_STATIONS + 1);

  private Keys() {}

  private static List<OwnKey> generate(KeyType type, int count) {
    return Stream.generate(() -> OwnKey.generate(type)).limit(count).toList();
  }
}
