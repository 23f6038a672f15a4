package org.evencast.common.db;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** How a {@link Database} is kept. By default it is durable and has no limit. */
public final class DatabaseOptions {
  boolean durable = true;
  SizeLimit limit = SizeLimit.NONE;
  Work<Boolean> makeRoom = sql -> false;
  Consumer<@Nullable String> onTrouble = trouble -> {};

  /** If false, a power cut may undo the last commits. It still cannot damage the database. */
  public DatabaseOptions durable(boolean durable) {
    this.durable = durable;
    return this;
  }

  /**
   * Keeps the database, its log and the log's index within {@code bytes} together. While another
   * program's long query keeps the log from being emptied, work waits and trouble is reported.
   *
   * @param makeRoom deletes a few rows, or returns false if it has none left to give up. It is run
   *     as often as needed when work does not fit; work that never fits fails.
   */
  public DatabaseOptions limit(long bytes, Work<Boolean> makeRoom) {
    this.limit = SizeLimit.of(bytes);
    this.makeRoom = makeRoom;
    return this;
  }

  /** Is told, on the state thread, why nothing can be written, and null once that is over. */
  public DatabaseOptions onTrouble(Consumer<@Nullable String> onTrouble) {
    this.onTrouble = onTrouble;
    return this;
  }
}
