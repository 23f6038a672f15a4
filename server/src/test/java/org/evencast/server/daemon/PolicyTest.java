package org.evencast.server.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.List;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.QueueState;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.FileListing;
import org.evencast.wire.Position;
import org.junit.jupiter.api.Test;

class PolicyTest extends Site {
  @Test
  void aFullQueueLeavesFilesInTheInboxAndDropsNone() throws Exception {
    offer("f", 40, 70_000);
    start("rate = '64 kb/s'", "queue-size = '300 kB'");
    until(() -> view().full() && view().queue().queued().files() == 5);
    assertThat(filesIn(inbox)).hasSize(35);
    server.apply(ServerConfig.load(configure("", "queue-size = '300 kB'")));
    until(
        () -> {
          assertThat(view().queue().queued().footprint()).isLessThan(300_000 + 75_000);
          return filesIn(inbox).isEmpty();
        });
    assertEachArrivesOnce();
    until(() -> !view().full());
  }

  @Test
  void filesThatAreTooOldTravelAsNamesOnly() throws Exception {
    offer("large", 30, 70_000);
    offer("small", 200, 3000);
    start("rate = '2 Mb/s'", "max-age = '500 ms'");
    until(() -> tap.arrivals().size() == offered.size() && view().queue().queued().objects() == 0);
    List<Tap.Arrival> arrivals = tap.arrivals();
    List<String> expired =
        arrivals.stream().filter(Tap.Arrival::expired).map(Tap.Arrival::name).toList();
    assertThat(arrivals)
        .extracting(Tap.Arrival::name)
        .containsExactlyInAnyOrderElementsOf(offered.keySet());
    assertThat(arrivals).extracting(Tap.Arrival::number).doesNotHaveDuplicates();
    assertThat(expired).isNotEmpty().hasSize((int) view().count(QueueCounter.FILES_EXPIRED));
    assertThat(view().count(QueueCounter.FILES_SENT) + expired.size()).isEqualTo(offered.size());
    assertThat(listing())
        .hasSize(offered.size())
        .filteredOn(file -> file.state().equals("expired"))
        .extracting(FileListing.File::name)
        .containsExactlyInAnyOrderElementsOf(expired);
    until(() -> view().queue().dropped() == 0);
    assertThat(stored()).noneMatch(file -> expired.contains(file.getFileName().toString()));
  }

  @Test
  void retentionEndsWithAgeAndHistoryIsBounded() throws Exception {
    offer("f", 12, 70_000);
    start("history = 5", "retain = '200 ms'");
    assertEachArrivesOnce();
    until(() -> tap.status.retained().equals(new Position(12, 12)));
    assertThat(stored()).isEmpty();
    assertThat(listing())
        .allMatch(file -> file.state().equals("sent") && !file.retained())
        .extracting(FileListing.File::file)
        .containsExactly(7L, 8L, 9L, 10L, 11L);
  }

  @Test
  void retentionBySizeKeepsTheNewestEvenIfOneFilePassesTheLimit() throws Exception {
    offer("f", 10, 100_000);
    start("", "retain-size = '300 kB'");
    assertEachArrivesOnce();
    until(() -> tap.status.retained().object() == 7);
    assertThat(stored()).hasSize(3);
    offer("larger", 400_000);
    until(() -> tap.status.retained().object() == 10);
    assertThat(stored()).singleElement().matches(file -> file.endsWith("larger"));
  }

  @Test
  void aFileHasPassedOnlyAfterItsLastRepeatAcrossARestart() throws Exception {
    offer("f", 12_800);
    start("", "repeat = 2\nrepeat-after = '1 h'");
    until(
        () ->
            view().queue().restingSinceUs() != QueueState.NONE && tap.status.next().object() == 1);
    assertThat(view().queue().passed()).isEqualTo(Position.START);
    stop();
    start("", "repeat = 2\nrepeat-after = '100 ms'");
    until(() -> tap.status.passed().object() == 1);
    assertThat(tap.sourceSymbols).isEqualTo(30);
    assertThat(view().count(QueueCounter.OBJECTS_REPEATED)).isEqualTo(2);
  }

  @Test
  void aStoredFileThatHasGoneIsRecordedAndHoldsUpNothing() throws Exception {
    offer("f", 4, 70_000);
    start("rate = '64 kb/s'", "");
    until(() -> view().queue().queued().files() == 4);
    stop();
    String last = listing().get(3).name();
    Files.delete(stored().stream().filter(file -> file.endsWith(last)).findFirst().orElseThrow());
    start("", "");
    until(() -> tap.status != null && tap.status.passed().file() == 4);
    assertThat(tap.arrivals()).hasSize(3);
    assertThat(listing())
        .filteredOn(file -> file.state().equals("unreadable"))
        .extracting(FileListing.File::name)
        .containsExactly(last);
  }
}
