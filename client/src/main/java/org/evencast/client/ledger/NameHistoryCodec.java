package org.evencast.client.ledger;

import java.util.List;
import org.evencast.client.ledger.NameVersion.Fate;
import org.evencast.wire.Sha256;
import org.evencast.wire.WireException;
import org.evencast.wire.WireReader;
import org.evencast.wire.WireWriter;

/** A {@link NameHistory} as the ledger stores it. A change here needs a migration. */
final class NameHistoryCodec {
  private static final int HASH_BYTES = 32;
  private static final List<Fate> FATES = List.of(Fate.values());

  private NameHistoryCodec() {}

  static byte[] encode(NameHistory history) {
    WireWriter out = new WireWriter().number(history.versions.size());
    for (NameVersion version : history.versions) {
      out.raw(version.hash.bytes()).number(version.size).fixed(version.sinceMs, Long.BYTES);
      out.number(FATES.indexOf(version.fate)).number(version.copies.size());
      version.copies.forEach(copy -> writeCopy(copy, out));
    }
    for (FeedCopy copy : history.lacking) {
      out.number(copy.size()).counted(copy.hash() == null ? new byte[0] : copy.hash().bytes());
      writeCopy(copy, out);
    }
    return out.toBytes();
  }

  static NameHistory decode(byte[] bytes) throws WireException {
    WireReader in = new WireReader(bytes);
    NameHistory history = new NameHistory();
    for (long versions = in.number(); versions > 0; versions--) {
      NameVersion version =
          new NameVersion(
              Sha256.of(in.raw(HASH_BYTES)),
              in.number(),
              in.fixed(Long.BYTES),
              FATES.get(in.numberUpTo(FATES.size() - 1)));
      for (long copies = in.number(); copies > 0; copies--) {
        version.copies.add(readCopy(in, version.size, version.hash));
      }
      history.versions.add(version);
    }
    while (in.hasMore()) {
      history.lacking.add(readCopy(in, in.number(), Sha256.of(in.counted().rest())));
    }
    return history;
  }

  /** Its size and hash are written apart, since the copies of a version share them. */
  private static void writeCopy(FeedCopy copy, WireWriter out) {
    out.fixed(copy.feed(), Long.BYTES).number(copy.stream()).number(copy.file());
    out.fixed(copy.queuedUs(), Long.BYTES).number(copy.hash() == null ? 0 : 1);
  }

  private static FeedCopy readCopy(WireReader in, long size, Sha256 hash) throws WireException {
    return new FeedCopy(
        in.fixed(Long.BYTES),
        in.number(),
        in.number(),
        in.fixed(Long.BYTES),
        size,
        in.number() == 0 ? null : hash);
  }
}
