package org.evencast.server.access;

import java.util.HashSet;
import java.util.Set;
import org.evencast.common.keys.Identity;
import org.evencast.common.keys.SharedKey;
import org.evencast.wire.Fields;
import org.evencast.wire.Statement;
import org.evencast.wire.WireException;
import org.evencast.wire.WireReader;
import org.evencast.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/**
 * What a restricted channel must remember across a restart.
 *
 * @param serial of the last edition of its key pages
 * @param next the key that is on the air but not yet in use
 */
record KeyState(long serial, Issued current, @Nullable Issued next) {
  private static final int SERIAL = 1;
  private static final int CURRENT = 2;
  private static final int NEXT = 3;

  /**
   * A channel key.
   *
   * @param holders the id of every station that it was ever sent to
   */
  record Issued(SharedKey key, long madeMs, Set<Long> holders) {
    static Issued fresh(long nowMs) {
      return new Issued(SharedKey.random(), nowMs, Set.of());
    }

    Issued sentTo(Set<Long> stations) {
      Set<Long> all = new HashSet<>(holders);
      return all.addAll(stations) ? new Issued(key, madeMs, all) : this;
    }

    private WireWriter write() {
      WireWriter writer = key.store(new WireWriter()).number(madeMs);
      holders.forEach(id -> writer.fixed(id, Identity.ID_BYTES));
      return writer;
    }

    private static Issued read(WireReader reader) throws WireException {
      Issued issued = new Issued(SharedKey.restore(reader), reader.number(), new HashSet<>());
      while (reader.hasMore()) {
        issued.holders.add(reader.fixed(Identity.ID_BYTES));
      }
      return issued;
    }
  }

  static KeyState decode(byte[] saved) throws WireException {
    Fields fields = Statement.KEYS.read(saved);
    WireReader next = fields.find(NEXT);
    return new KeyState(
        fields.get(SERIAL).number(),
        Issued.read(fields.get(CURRENT)),
        next == null ? null : Issued.read(next));
  }

  byte[] encode() {
    WireWriter writer = new WireWriter().field(SERIAL, serial).field(CURRENT, current.write());
    if (next != null) {
      writer.field(NEXT, next.write());
    }
    return Statement.finish(writer);
  }
}
