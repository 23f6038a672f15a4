package org.evencast.client.core;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.client.core.ScriptedSender.K;

import java.util.BitSet;
import org.evencast.wire.Layout;
import org.junit.jupiter.api.Test;

/** From packets to whole objects. The fixture checks the bytes of each. */
class AssemblyTest {
  private final CoreFixture station = new CoreFixture();

  @Test
  void publishesWhatArrivesWholeAndAsksForNothing() {
    ScriptedSender sender = station.start();
    sender.send();
    sender.send();
    sender.idle(2000);
    assertThat(station.published).containsExactly(0L, 1L);
    assertThat(station.floor).isEqualTo(2);
    assertThat(station.nacks).isEmpty();
    station.assertHoldsNothing();
  }

  @Test
  void rebuildsABlockFromAnyFourOfItsSymbols() {
    ScriptedSender sender = station.start();
    for (int arriving = 0; arriving < 1 << (2 * K); arriving++) {
      if (Integer.bitCount(arriving) == K) {
        long object = sender.next++;
        int[] ids = BitSet.valueOf(new long[] {arriving}).stream().toArray();
        sender.info(object);
        sender.symbols(object, 1, ids);
        sender.symbols(object, 0, ids);
      }
    }
    assertThat(station.published).hasSize(70);
    assertThat(station.counters.get(ClientCounter.SYMBOLS_FROM_PARITY)).isEqualTo(70 * K);
    station.assertHoldsNothing();
  }

  @Test
  void takesEachSymbolAndEachObjectOnce() {
    ScriptedSender sender = station.start();
    sender.send(0);
    sender.symbols(0, 0, 1, 1, 2);
    assertThat(station.published).isEmpty();
    assertThat(station.counters.get(ClientCounter.PACKETS_UNNEEDED)).isEqualTo(3);
    sender.resend(0);
    sender.resend(0);
    assertThat(station.published).containsExactly(0L);
    station.assertHoldsNothing();
  }

  @Test
  void publishesNothingWithoutAnAuthenticDescription() {
    ScriptedSender sender = station.start();
    station.authentic = false;
    sender.send();
    assertThat(station.published).isEmpty();
    station.authentic = true;
    sender.info(0);
    assertThat(station.published).containsExactly(0L);
  }

  @Test
  void parksAnIdleBlockAndCompletesItFromDisk() {
    ScriptedSender sender = station.start();
    sender.send(0, 1, 2);
    sender.symbols(0, 0, K + 5);
    sender.idle(2000);
    assertThat(station.counters.get(ClientCounter.BLOCKS_PARKED)).isOne();
    assertThat(station.core.memoryBytes()).isZero();
    sender.symbols(0, 0, 3, K + 5, 1);
    assertThat(station.published).isEmpty();
    sender.symbols(0, 0, K);
    assertThat(station.published).containsExactly(0L);
    station.assertHoldsNothing();
  }

  @Test
  void truePacketsOutvoteAFalseFirstOne() {
    ScriptedSender sender = station.start();
    sender.symbol(0, new Layout(99_000, ScriptedSender.SEGMENT, K), 0, 0, false);
    sender.send();
    assertThat(station.discarded).containsExactly(0L);
    sender.resend(0);
    assertThat(station.published).containsExactly(0L);
    station.assertHoldsNothing();
  }

  @Test
  void oneFalsePacketDoesNotUndoAnObject() {
    ScriptedSender sender = station.start();
    sender.send(0);
    sender.symbol(0, new Layout(99_000, ScriptedSender.SEGMENT, K), 0, 0, false);
    sender.symbols(0, 0, 0);
    assertThat(station.published).containsExactly(0L);
    assertThat(station.counters.get(ClientCounter.BAD_PACKETS)).isOne();
  }

  @Test
  void refusesAnObjectFarBeyondTheStatus() {
    station.start().resend(1 << 20);
    assertThat(station.published).isEmpty();
    station.assertHoldsNothing();
  }

  @Test
  void neitherKeepsNorAsksForAFilteredObject() {
    station.wanted = description -> !description.name().equals("file-0");
    ScriptedSender sender = station.start();
    sender.send(0);
    sender.send();
    sender.idle(1000);
    assertThat(station.published).containsExactly(1L);
    assertThat(station.nacks).isEmpty();
    assertThat(station.floor).isEqualTo(2);
    station.assertHoldsNothing();
  }
}
