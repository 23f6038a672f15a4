package org.evencast.client.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.evencast.client.daemon.ChannelDirectory.GONE_NS;
import static org.evencast.client.daemon.ChannelDirectory.MAX_CHANNELS;
import static org.evencast.client.daemon.ChannelDirectory.MAX_SERVERS;
import static org.evencast.client.daemon.ChannelDirectory.STALE_NS;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.evencast.wire.Announcement;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireException;
import org.junit.jupiter.api.Test;

class ChannelDirectoryTest {
  private final ChannelDirectory directory = new ChannelDirectory(false);

  private static Announcement.Channel channel(String name, int port) {
    return new Announcement.Channel(name, 1, new InetSocketAddress("239.1.1.1", port), null, false);
  }

  private static Announcement page(
      String server, long revision, int page, int pages, String... names) {
    return new Announcement(
        server, revision, page, pages, Stream.of(names).map(name -> channel(name, 5000)).toList());
  }

  private List<String> names() {
    return directory.offers().stream()
        .map(offer -> offer.server() + "/" + offer.channel())
        .toList();
  }

  @Test
  void mergesServersAndReportsOnlyChanges() throws WireException {
    assertThat(directory.accept(page("a", 1, 0, 1, "x"), 0)).isTrue();
    assertThat(directory.accept(page("b", 7, 0, 1, "y"), 0)).isTrue();
    assertThat(directory.accept(page("a", 2, 0, 1, "x"), 0)).isFalse();

    assertThat(names()).containsExactly("a/x", "b/y");
  }

  @Test
  void dropsAChannelOnlyWhenAWholeListLacksIt() throws WireException {
    directory.accept(page("a", 1, 0, 1, "x", "y"), 0);
    directory.accept(page("a", 2, 1, 2, "z"), 0);
    assertThat(names()).containsExactly("a/x", "a/y", "a/z");

    directory.accept(page("a", 2, 0, 2, "x"), 0);

    assertThat(names()).containsExactly("a/x", "a/z");
    assertThat(directory.isWithdrawn(new StreamId("a", "y", 1))).isTrue();
    assertThat(directory.isWithdrawn(new StreamId("a", "x", 1))).isFalse();
  }

  @Test
  void followsAChannelThatMoves() throws WireException {
    directory.accept(page("a", 1, 0, 1, "x"), 0);

    assertThat(directory.accept(new Announcement("a", 2, 0, 1, List.of(channel("x", 6000))), 0))
        .isTrue();
    assertThat(directory.offers())
        .singleElement()
        .extracting(o -> o.address().group().getPort())
        .isEqualTo(6000);
  }

  @Test
  void recoversFromAStrayListWithAHighRevision() throws WireException {
    directory.accept(page("a", 999, 0, 1, "stray"), 0);
    assertThat(directory.accept(page("a", 1, 0, 1, "x"), 1)).isFalse();

    directory.accept(page("a", 1, 0, 1, "x"), STALE_NS);

    assertThat(names()).containsExactly("a/x");
  }

  @Test
  void forgetsASilentServerOnlyWhileAnotherIsHeard() throws WireException {
    directory.accept(page("a", 1, 0, 1, "x"), 0);
    assertThat(directory.accept(page("a", 1, 0, 1, "x"), 2 * GONE_NS)).isFalse();

    directory.accept(page("b", 1, 0, 1, "y"), 4 * GONE_NS);

    assertThat(names()).containsExactly("b/y");
  }

  @Test
  void keepsALiveServerThroughAFloodOfOthers() throws WireException {
    for (int i = 0; i < MAX_SERVERS; i++) {
      directory.accept(page("s" + i, 1, 0, 1, "x"), 0);
    }
    assertThatThrownBy(() -> directory.accept(page("late", 1, 0, 1, "x"), 1))
        .isInstanceOf(WireException.class);

    directory.accept(page("s0", 1, 0, 1, "x"), STALE_NS);
    directory.accept(page("late", 1, 0, 1, "x"), STALE_NS);

    assertThat(names()).hasSize(MAX_SERVERS).contains("s0/x", "late/x");
  }

  @Test
  void neverGoesBackToAnOlderSignedList() throws WireException {
    ChannelDirectory signed = new ChannelDirectory(true);
    signed.accept(page("a", 2, 0, 1, "new"), 0);

    assertThat(signed.accept(page("a", 1, 0, 1, "old"), 100 * ChannelDirectory.STALE_NS)).isFalse();
    assertThat(signed.offers()).extracting(AnnouncedChannel::channel).containsExactly("new");
  }

  @Test
  void boundsTheChannels() throws WireException {
    String[] many =
        IntStream.range(0, MAX_CHANNELS + 9).mapToObj(i -> "c" + i).toArray(String[]::new);

    directory.accept(page("a", 1, 0, 1, many), 0);

    assertThat(names()).hasSize(MAX_CHANNELS);
  }
}
