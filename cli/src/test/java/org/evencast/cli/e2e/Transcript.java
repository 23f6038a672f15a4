package org.evencast.cli.e2e;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.evencast.common.keys.Identity;
import org.evencast.common.keys.KeyPage;
import org.evencast.common.keys.OwnKey;
import org.evencast.common.keys.PacketOpener;
import org.evencast.common.keys.Seal;
import org.evencast.common.keys.SealedNack;
import org.evencast.common.keys.SharedKey;
import org.evencast.common.keys.Signatures;
import org.evencast.common.net.Addresses;
import org.evencast.reception.amt.AmtMessage;
import org.evencast.reception.amt.MulticastData;
import org.evencast.wire.Announcement;
import org.evencast.wire.Description;
import org.evencast.wire.FileList;
import org.evencast.wire.Heartbeat;
import org.evencast.wire.Layout;
import org.evencast.wire.Nack;
import org.evencast.wire.Norm;
import org.evencast.wire.Packet;
import org.evencast.wire.Position;
import org.evencast.wire.Report;
import org.evencast.wire.Statement;
import org.evencast.wire.Status;
import org.evencast.wire.WireException;

/** Writes out what the product reads in a datagram, as a line of wire.txt. */
final class Transcript {
  private final Map<Long, SharedKey> keys = new HashMap<>();
  private final Identity server;
  private final OwnKey station;

  Transcript(Identity server, OwnKey station) {
    this.server = server;
    this.station = station;
  }

  /** Learns the keys in a datagram, if it is a key page. */
  void learn(byte[] datagram) throws WireException, GeneralSecurityException {
    int seal = Norm.findSeal(datagram, 0, datagram.length);
    if (seal >= 0 && Seal.isReadable(datagram, seal)) {
      KeyPage.Grant grant = KeyPage.decode(parse(datagram).content()).open(station);
      grant.keys().forEach(key -> keys.put(key.id(), key));
      keys.put(grant.nacks().id(), grant.nacks());
    }
  }

  SharedKey key(long id) {
    return keys.get(id);
  }

  String norm(byte[] datagram) throws WireException, GeneralSecurityException {
    int length = datagram.length;
    int seal = Norm.findSeal(datagram, 0, length);
    boolean isNack = Nack.isNack(datagram, 0, length);
    if (seal < 0) {
      return isNack ? nack(Nack.decode(datagram, 0, length)) : packet(parse(datagram));
    }
    PacketOpener opener = new PacketOpener(key(Seal.keyId(datagram, seal)), datagram, seal, 64);
    if (isNack) {
      return words("sealed", nack(SealedNack.open(opener, datagram, 0, length)));
    }
    byte[] clear = new byte[PacketOpener.room(length)];
    assertThat(opener.open(datagram, 0, length, clear)).isTrue();
    return words("sealed", packet(parse(Arrays.copyOf(clear, length))));
  }

  String amt(byte[] datagram) throws WireException, GeneralSecurityException {
    if (MulticastData.isOne(datagram, 0, datagram.length)) {
      MulticastData data = new MulticastData();
      data.parse(datagram, 0, datagram.length);
      int start = data.payloadOffset();
      byte[] inner = Arrays.copyOfRange(datagram, start, start + data.payloadLength());
      return words("AMT DATA", data.group(), norm(inner));
    }
    AmtMessage message = AmtMessage.decode(datagram, 0, datagram.length);
    if (message instanceof AmtMessage.Discovery m) {
      return words("AMT DISCOVERY", hex(m.nonce(), 4));
    } else if (message instanceof AmtMessage.Advertisement m) {
      return words("AMT ADVERTISEMENT", hex(m.nonce(), 4), m.relay());
    } else if (message instanceof AmtMessage.Request m) {
      return words("AMT REQUEST", hex(m.nonce(), 4));
    } else if (message instanceof AmtMessage.Query m) {
      String path = list(m.query().path(), id -> hex(id, 8));
      return words(
          "AMT QUERY", hex(m.nonce(), 4), hex(m.mac(), 6), m.query().intervalSeconds(), path);
    } else if (message instanceof AmtMessage.Update m) {
      String records = list(m.report().records(), r -> words(r.type(), r.group()));
      return words("AMT UPDATE", hex(m.nonce(), 4), hex(m.mac(), 6), records);
    }
    AmtMessage.Teardown m = (AmtMessage.Teardown) message;
    return words("AMT TEARDOWN", hex(m.nonce(), 4), hex(m.mac(), 6), m.gateway());
  }

  private String packet(Packet p) throws WireException, GeneralSecurityException {
    String body =
        switch (p.kind()) {
          case INFO -> words(object(p), description(p.content()));
          case DATA -> words(object(p), symbol(p));
          case FLUSH, SQUELCH -> words(p.object(), p.block(), p.symbol());
          case PROBE -> words(p.probeUs());
          case HEARTBEAT, HIDDEN_HEARTBEAT -> heartbeat(Heartbeat.decode(p.reader()));
          case FILE_LIST -> fileList(p.content());
          case ANNOUNCEMENT -> announcement(p.content());
          case KEYS -> keyPage(p.content());
          case OTHER -> "";
        };
    return words(hex(p.sourceId(), 4), p.epoch(), p.sequence(), p.kind(), body);
  }

  private static String object(Packet p) {
    Layout l = p.layout();
    return words(p.object(), p.isRepair() ? "repair" : "first")
        + " "
        + words(l.size(), l.segmentSize(), l.maxBlockLength(), l.maxParity());
  }

  private static String symbol(Packet p) {
    CRC32C crc = new CRC32C();
    crc.update(p.content());
    String role = p.symbol() < p.layout().blockLength((int) p.block()) ? "source" : "parity";
    return words(p.block(), p.symbol(), role, p.contentLength(), hex(crc.getValue(), 4));
  }

  private String description(byte[] bytes) throws WireException {
    Description d = Description.decode(bytes);
    return words(
        signature(Statement.DESCRIPTION, bytes),
        words('"' + d.name() + '"', d.size(), HexFormat.of().formatHex(d.hash().bytes())),
        words(d.modifiedNs(), d.queuedUs()),
        words(hex(d.channelId(), 8), d.epoch(), d.position(), d.files()));
  }

  private String heartbeat(Heartbeat h) throws WireException {
    Status s = Status.decode(h.status());
    return words(
        words(h.clockUs(), h.wallMs(), h.packets(), h.stations(), h.reportIntervalMs()),
        h.horizon(),
        list(h.open(), run -> words(run.from() + "-" + run.to(), run.blocksSent())),
        signature(Statement.STATUS, h.status()),
        words(s.stream().server(), s.stream().channel(), s.next(), s.passed(), s.retained()),
        list(s.marks(), mark -> words(mark.clockMs(), mark.position())),
        words(s.finished() ? "finished" : "endless", s.nackAddress(), s.catchUpUrl()));
  }

  private String fileList(byte[] bytes) throws WireException {
    FileList page = FileList.decode(bytes);
    return words(
        words(signature(Statement.FILE_LIST, bytes), hex(page.channelId(), 8), page.epoch()),
        list(
            page.entries(),
            e -> words(new Position(e.object(), e.file()), e.name(), e.size(), flags(e))));
  }

  private static int flags(FileList.Entry entry) {
    return (entry.first() ? 1 : 0) | (entry.last() ? 2 : 0) | (entry.expired() ? 4 : 0);
  }

  private String announcement(byte[] bytes) throws WireException {
    Announcement a = Announcement.decode(bytes);
    return words(
        signature(Statement.ANNOUNCEMENT, bytes),
        words(a.server(), a.revision(), a.page(), a.pages()),
        list(
            a.channels(),
            c ->
                words(
                    c.name(),
                    c.epoch(),
                    c.group(),
                    c.source(),
                    c.restricted() ? "restricted" : "open")));
  }

  private String keyPage(byte[] bytes) throws WireException, GeneralSecurityException {
    KeyPage.Grant grant = KeyPage.decode(bytes).open(station);
    KeyPage.Edition e = grant.edition();
    return words(
        words(signature(Statement.KEYS, bytes), hex(e.channelId(), 8), e.epoch()),
        words("serial", e.serial(), list(grant.keys(), key -> hex(key.id(), 6))));
  }

  private static String nack(Nack n) {
    Report r = n.report();
    return words(
        words("NACK", hex(n.station(), 4), hex(n.sourceId(), 4), n.instanceId(), n.echoUs()),
        r == null
            ? "stock"
            : words(
                n.epoch(),
                r.name(),
                r.lossPpm(),
                r.packets(),
                r.complete(),
                r.pending(),
                r.abandoned()),
        list(
            n.requests(),
            q -> words(q.scope(), q.object(), q.block(), q.first() + "-" + q.last())));
  }

  private String signature(Statement kind, byte[] bytes) {
    if (Signatures.signer(kind, bytes) < 0) {
      return "unsigned";
    }
    return Signatures.verify(server, kind, bytes) ? "signed" : "forged";
  }

  static Packet parse(byte[] datagram) throws WireException {
    Packet packet = new Packet();
    packet.parse(datagram, 0, datagram.length);
    return packet;
  }

  private static String hex(long value, int bytes) {
    return HexFormat.of().toHexDigits(value, 2 * bytes);
  }

  private static <T> String list(List<T> items, Function<T, String> format) {
    return items.stream().map(format).collect(joining(", ", "[", "]"));
  }

  private static String words(Object... values) {
    return Stream.of(values).map(Transcript::word).collect(joining(" "));
  }

  private static String word(Object value) {
    if (value instanceof Position position) {
      return position.object() + "/" + position.file();
    } else if (value instanceof InetSocketAddress address) {
      return Addresses.format(address);
    } else if (value instanceof InetAddress address) {
      return Addresses.format(address);
    }
    return value == null ? "-" : value.toString();
  }
}
