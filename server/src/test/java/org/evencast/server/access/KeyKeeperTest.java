package org.evencast.server.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.evencast.common.keys.Identity;
import org.evencast.common.keys.KeyPage;
import org.evencast.common.keys.KeyType;
import org.evencast.common.keys.OwnKey;
import org.evencast.common.keys.PacketSealer;
import org.evencast.common.keys.SealedNack;
import org.evencast.common.keys.SharedKey;
import org.evencast.common.keys.Signatures;
import org.evencast.server.queue.Signer;
import org.evencast.server.settings.ChannelAccess;
import org.evencast.wire.Nack;
import org.evencast.wire.Norm;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KeyKeeperTest {
  private static final StreamId STREAM = new StreamId("hub", "data", 7);
  private static final long SECOND_NS = 1_000_000_000;

  @TempDir Path directory;

  private final OwnKey north = OwnKey.generate(KeyType.STATION);
  private final OwnKey south = OwnKey.generate(KeyType.STATION);
  private final Air air = new Air();
  private KeyKeeper keeper;
  private long nowNs;

  private static final class Air implements KeyKeeper.Air {
    List<byte[]> pages = List.of();
    Map<Long, SharedKey> nackKeys = Map.of();
    long used;
    long rounds;
    boolean released;

    @Override
    public void use(SharedKey key) {
      used = key.id();
    }

    @Override
    public void show(List<byte[]> edition, Map<Long, SharedKey> keys) {
      pages = edition;
      nackKeys = keys;
      rounds = 0;
    }

    @Override
    public long rounds() {
      return rounds;
    }

    @Override
    public void release() {
      released = true;
    }
  }

  @BeforeEach
  void start() throws IOException {
    keeper =
        new KeyKeeper(
            STREAM,
            STREAM.epoch(),
            KeyFile.in(directory, STREAM),
            Signer.NONE,
            new Pairings(),
            System.currentTimeMillis());
    air.used = keeper.key().id();
  }

  @Test
  void filesWaitUntilTheFirstKeyHasBeenOnTheAir() throws IOException {
    step(0, 0, north);
    step(60, KeyKeeper.LEAST_ROUNDS - 1, north);
    assertThat(air.released).isFalse();
    step(0, 1, north);
    assertThat(air.released).isTrue();
  }

  @Test
  void aRemovalOutlivesARestartAndWaitsForTheNoticeAndTheRounds() throws Exception {
    step(0, 0, north, south);
    List<Long> known = keysOf(south);
    start();
    step(0, 0, north);

    assertThat(keysOf(south)).isEmpty();
    assertThat(air.nackKeys).containsOnlyKeys(north.identity().id());
    step(9, 100, north);
    assertThat(known).contains(air.used);
    start();
    step(0, 0, north);
    step(60, 2, north);
    assertThat(known).contains(air.used);
    List<Long> announced = keysOf(north);
    step(0, 1, north);
    assertThat(known).doesNotContain(air.used);
    assertThat(announced).contains(air.used);
    start();
    assertThat(keysOf(north)).containsExactly(air.used);
  }

  @Test
  void aStationRemovedDuringANoticeLosesTheKeyAfterNext() throws Exception {
    OwnKey west = OwnKey.generate(KeyType.STATION);
    step(0, 0, north, south, west);
    step(0, 0, north, south);
    List<Long> known = keysOf(south);
    step(1, 1, north);
    step(9, 2, north);
    assertThat(known).contains(air.used);
    step(10, 3, north);
    assertThat(known).doesNotContain(air.used);
  }

  @Test
  void aKeyThatCannotBeStoredIsNotSent() throws IOException {
    Files.delete(directory);

    assertThatThrownBy(() -> step(0, 0, north)).isInstanceOf(IOException.class);
    assertThat(air.pages).isEmpty();
  }

  @Test
  void aNackIsTakenOnceAndOnlyUnderItsStationsKey() throws Exception {
    step(0, 0, north);
    NackGate gate = new NackGate();
    gate.entitle(air.nackKeys);
    SharedKey key = KeyPage.decode(air.pages.get(0)).open(north).nacks();
    PacketSealer before = new PacketSealer(key);
    byte[] first = SealedNack.seal(before, nack(100));
    byte[] second = SealedNack.seal(before, nack(100));
    byte[] restarted = SealedNack.seal(new PacketSealer(key), nack(200));
    byte[] forged =
        SealedNack.seal(
            new PacketSealer(new SharedKey(key.id(), SharedKey.random().secret())), nack(300));
    byte[] early = SealedNack.seal(new PacketSealer(key), nack(9_000_000));

    List<Boolean> taken = new ArrayList<>();
    for (byte[] datagram :
        List.of(first, second, first, restarted, second, restarted, forged, nack(300), early)) {
      try {
        taken.add(gate.open(datagram, 0, datagram.length, 1000).station() == 1);
      } catch (WireException e) {
        taken.add(false);
      }
    }
    assertThat(taken).containsExactly(true, true, false, true, false, false, false, false, false);
  }

  @Test
  void aFullPageFitsACommandWhileTheKeyChanges() throws IOException {
    OwnKey server = OwnKey.generate(KeyType.SERVER);
    keeper =
        new KeyKeeper(
            new StreamId("hub", "data", (1L << 48) - 1),
            (1L << 48) - 1,
            KeyFile.in(directory, STREAM),
            (kind, page) -> Signatures.sign(server, kind, page),
            new Pairings(),
            System.currentTimeMillis());
    OwnKey[] stations =
        IntStream.range(0, 40)
            .mapToObj(i -> OwnKey.generate(KeyType.STATION))
            .toArray(OwnKey[]::new);
    step(0, 0, north);
    step(0, 0, stations);

    assertThat(air.pages).hasSize(3).allMatch(page -> page.length < Norm.MAX_CONTROL);
    assertThat(stations).allSatisfy(station -> assertThat(keysOf(station)).hasSize(2));
  }

  private void step(int seconds, int rounds, OwnKey... stations) throws IOException {
    nowNs += seconds * SECOND_NS;
    air.rounds += rounds;
    Set<Identity> roster =
        Arrays.stream(stations).map(OwnKey::identity).collect(Collectors.toSet());
    keeper.step(roster, ChannelAccess.OPEN, air, System.currentTimeMillis(), () -> nowNs);
  }

  private List<Long> keysOf(OwnKey station) throws WireException, GeneralSecurityException {
    for (byte[] bytes : air.pages) {
      KeyPage page = KeyPage.decode(bytes);
      if (page.names(station.identity())) {
        return page.open(station).keys().stream().map(SharedKey::id).toList();
      }
    }
    return List.of();
  }

  private static byte[] nack(long echoUs) {
    return new Nack(1, 2, 3, echoUs, 7, null, List.of()).encode(0, Norm.FEC_SMALL_BLOCK);
  }
}
