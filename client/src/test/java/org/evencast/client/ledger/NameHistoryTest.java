package org.evencast.client.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.evencast.client.ledger.NameHistory.Verdict;
import org.evencast.client.ledger.NameVersion.Fate;
import org.evencast.wire.Sha256;
import org.evencast.wire.WireException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** "xA2" is content A from feed x, as the file that it queued second. */
class NameHistoryTest {
  private NameHistory history = new NameHistory();

  @ParameterizedTest
  @CsvSource({
    "xA1 yA1, A",
    "xA1 xA2, A",
    "xA1 xB2 xA3, ABA",
    "xA1 xB2 yA1 yB2, AB",
    "xA1 xB2 yB2 yA1, AB",
    "xA1 xB2 xA3 yA1 yB2 yA3, ABA",
    "xA1 yA1 yB2 xB2 xA3 yA3, ABA",
    "xA1 xB2 yA1 yB2 yA3, ABA",
    "xA1 xB2 yA1 yA2 yB3, AB",
    "xB2 xA1 yA1 yB2, B",
    "xA1 xA3 xB2 yA1 yB2 yA3, A",
    "xA1 xB2 xA3 yA3 yB2 yA1 yB4, ABAB",
    "xA1 xB2 yB2 yA3, ABA",
    "xB2 yA1 yB2, BAB"
  })
  void publishes(String arrivals, String published) throws WireException {
    assertThat(play(List.of(arrivals.split(" ")))).isEqualTo(published);
  }

  @Test
  void feedsThatLagInAnyWayPublishEachChangeOnce() throws WireException {
    for (int seed = 0; seed < 2000; seed++) {
      Random random = new Random(seed);
      String sent = contents(random);
      List<Character> turns = new ArrayList<>();
      for (char feed : "xyz".toCharArray()) {
        int diesAfter = feed == 'x' ? sent.length() : random.nextInt(sent.length() + 1);
        turns.addAll(Collections.nCopies(diesAfter, feed));
      }
      Collections.shuffle(turns, random);
      int[] next = new int[3];
      List<String> arrivals = new ArrayList<>();
      for (char feed : turns) {
        int file = next[feed - 'x']++;
        arrivals.add("" + feed + sent.charAt(file) + (file + 1));
      }

      assertThat(play(arrivals)).as("%s", arrivals).isEqualTo(sent.replaceAll("(.)\\1+", "$1"));
    }
  }

  @Test
  void oneFeedEndsOnItsLatestContentInAnyOrder() throws WireException {
    for (int seed = 0; seed < 2000; seed++) {
      Random random = new Random(seed);
      String sent = contents(random);
      List<String> arrivals = new ArrayList<>();
      IntStream.range(0, sent.length()).forEach(i -> arrivals.add("x" + sent.charAt(i) + (i + 1)));
      Collections.shuffle(arrivals, random);

      assertThat(play(arrivals)).as("%s", arrivals).endsWith(sent.substring(sent.length() - 1));
    }
  }

  @Test
  void aChangeBackThatOvertookAndWasDroppedIsOwnedUpTo() throws WireException {
    play(List.of("xA1", "xB2", "yA1", "yA3"));

    history.arrived(copy("yB2"), 0);

    assertThat(history.mistaken).containsExactly(copy("yA3"));
    assertThat(history.arrived(copy("xA3"), 0)).isEqualTo(Verdict.NEW);
  }

  @Test
  void forgetsVersionsByAgeAndByCount() {
    for (int i = 1; i <= NameHistory.MOST_VERSIONS + 2; i++) {
      history.arrived(copy("x" + "AB".charAt(i % 2) + i), i);
    }
    assertThat(history.trim()).isEqualTo(2);

    history.expire(1100, 1000);

    assertThat(history.versions.get(0).sinceMs).isEqualTo(101);
  }

  /** Stores and loads the history between any two steps. */
  private String play(List<String> arrivals) throws WireException {
    history = new NameHistory();
    StringBuilder published = new StringBuilder();
    for (String arrival : arrivals) {
      FeedCopy copy = copy(arrival);
      if (history.arrived(copy, 0) == Verdict.NEW) {
        published.append(arrival.charAt(1));
        history.settle(copy.stream(), copy.file(), Fate.PUBLISHED);
      }
      history = NameHistoryCodec.decode(NameHistoryCodec.encode(history));
    }
    return published.toString();
  }

  private static String contents(Random random) {
    StringBuilder sent = new StringBuilder();
    random.ints(1 + random.nextInt(8), 'A', 'D').forEach(sent::appendCodePoint);
    return sent.toString();
  }

  private static FeedCopy copy(String text) {
    long feed = text.charAt(0);
    long file = Long.parseLong(text.substring(2));
    Sha256 hash = Sha256.of(Sha256.newDigest().digest(text.substring(1, 2).getBytes(UTF_8)));
    // The servers' clocks are far apart.
    return new FeedCopy(-feed, feed, file, 1_000_000 * (200 - feed) + file, 10, hash);
  }
}
