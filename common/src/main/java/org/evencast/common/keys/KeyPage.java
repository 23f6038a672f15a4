package org.evencast.common.keys;

import java.security.GeneralSecurityException;
import java.security.InvalidKeyException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.evencast.wire.Fields;
import org.evencast.wire.Norm;
import org.evencast.wire.Statement;
import org.evencast.wire.WireException;
import org.evencast.wire.WireReader;
import org.evencast.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/**
 * One page of a restricted channel's keys: the newest key, wrapped for each of some stations. While
 * that key is not yet in use, the page also holds the one in use, wrapped by the newest.
 */
public final class KeyPage {
  /** With these a page fills a command. */
  static final int STATIONS = 17;

  private static final int HEAD = 1;
  private static final int IN_USE = 2;
  private static final int GRANTS = 3;
  private static final int GRANT_BYTES = Identity.ID_BYTES + Secret.WRAPPED_BYTES;

  /**
   * What all pages of one edition share.
   *
   * @param epoch when the server took the channel up; from release 1, when the stream began
   * @param serial higher for each new edition within an epoch
   * @param run the X25519 key that the server made when it started
   */
  public record Edition(long channelId, long epoch, long serial, Identity run) {
    public boolean isAfter(Edition other) {
      return epoch != other.epoch ? epoch > other.epoch : serial > other.serial;
    }
  }

  /** What a page gives one station: the channel's keys, and its own for NACKs. */
  public record Grant(Edition edition, List<SharedKey> keys, SharedKey nacks) {}

  private final Edition edition;
  private final long newestId;
  private final byte[] inUse;
  private final byte[] grants;

  private KeyPage(Fields fields) throws WireException {
    WireReader head = fields.get(HEAD);
    edition =
        new Edition(
            head.fixed(8),
            head.number(),
            head.number(),
            Identity.ofRaw(KeyType.STATION, head.raw(KeyType.RAW_BYTES)));
    newestId = head.fixed(Identity.ID_BYTES);
    inUse = fields.orEmpty(IN_USE).rest();
    grants = fields.get(GRANTS).rest();
    if (grants.length % GRANT_BYTES != 0 || (inUse.length != 0 && inUse.length != GRANT_BYTES)) {
      throw new WireException("a wrapped key has a wrong length");
    }
  }

  public static KeyPage decode(byte[] bytes) throws WireException {
    return new KeyPage(Statement.KEYS.read(bytes));
  }

  /** The unsigned pages of an edition. There is one even for no station. */
  public static List<byte[]> encode(
      Edition edition, SharedKey current, @Nullable SharedKey next, List<Pairing> stations) {
    SharedKey newest = next == null ? current : next;
    WireWriter head = new WireWriter().fixed(edition.channelId, 8).number(edition.epoch);
    head.number(edition.serial).raw(edition.run.raw()).fixed(newest.id(), Identity.ID_BYTES);
    List<byte[]> pages = new ArrayList<>();
    for (int first = 0; first == 0 || first < stations.size(); first += STATIONS) {
      WireWriter page = new WireWriter().field(HEAD, head);
      if (next != null) {
        byte[] wrapped = chain(next).wrap(current.secret());
        page.field(IN_USE, new WireWriter().fixed(current.id(), Identity.ID_BYTES).raw(wrapped));
      }
      WireWriter grants = new WireWriter();
      for (Pairing station : stations.subList(first, Math.min(stations.size(), first + STATIONS))) {
        grants
            .fixed(station.station(), Identity.ID_BYTES)
            .raw(station.wrapping().wrap(newest.secret()));
      }
      pages.add(Statement.finish(page.field(GRANTS, grants)));
    }
    return pages;
  }

  public Edition edition() {
    return edition;
  }

  public boolean names(Identity station) {
    return find(station) >= 0;
  }

  /** Unwraps what the page holds for a station that it names. This takes about a millisecond. */
  public Grant open(OwnKey station) throws GeneralSecurityException {
    int at = find(station.identity());
    if (at < 0) {
      throw new InvalidKeyException("the page does not name this station");
    }
    Pairing pairing =
        new Pairing(station.agree(edition.run), edition.run, station.identity(), edition.channelId);
    SharedKey newest = new SharedKey(newestId, pairing.wrapping().unwrap(wrapped(grants, at)));
    if (inUse.length == 0) {
      return new Grant(edition, List.of(newest), pairing.nacks());
    }
    SharedKey current =
        new SharedKey(
            Norm.get(inUse, 0, Identity.ID_BYTES), chain(newest).unwrap(wrapped(inUse, 0)));
    return new Grant(edition, List.of(current, newest), pairing.nacks());
  }

  private int find(Identity station) {
    for (int at = 0; at < grants.length; at += GRANT_BYTES) {
      if (Norm.get(grants, at, Identity.ID_BYTES) == station.id()) {
        return at;
      }
    }
    return -1;
  }

  private static byte[] wrapped(byte[] bytes, int at) {
    return Arrays.copyOfRange(bytes, at + Identity.ID_BYTES, at + GRANT_BYTES);
  }

  private static Secret chain(SharedKey newest) {
    return newest.secret().derive(new byte[Secret.BYTES], "chain");
  }
}
