package org.evencast.client.pipeline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.evencast.client.pipeline.DiskSide.until;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.evencast.client.ledger.FileState;
import org.evencast.client.pipeline.DiskSide.Sent;
import org.evencast.client.publish.PublishOutcome;
import org.evencast.client.settings.Handling.IfExists;
import org.evencast.client.settings.Limits;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.StateDirectory;
import org.evencast.common.units.ByteSize;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A file that cannot be put in its place now waits until it can. */
@Timeout(60)
class WaitingFilesTest {
  @TempDir Path root;

  private Path destination;
  private DiskSide station;

  @BeforeEach
  void start() throws IOException {
    destination = Files.createDirectory(root.resolve("in"));
    station = new DiskSide(root.resolve("state"), destination, IfExists.REPLACE);
  }

  @AfterEach
  void stop() throws IOException {
    station.close();
  }

  @Test
  void waitsForWhatIsInItsWayAndHoldsUpNoOther() throws IOException {
    List<Path> obstacles =
        List.of(
            Files.writeString(destination.resolve("plain"), ""),
            Files.createDirectory(destination.resolve("taken")));
    List<String> names = List.of("plain/a", "first", "taken", "plain/b/c", "last");

    CompletableFuture<PublishOutcome> outcome = station.receive(station.bundle("", names));

    until(() -> station.rows(FileState.DELIVERED).size() == 2);
    station.awaitTrouble("move it away");
    assertThat(station.receive(station.file("next", 10)).join()).isEqualTo(PublishOutcome.SETTLED);
    assertThat(station.rows(FileState.LOST)).isEmpty();
    for (Path obstacle : obstacles) {
      Files.delete(obstacle);
    }
    assertThat(outcome.join()).isEqualTo(PublishOutcome.SETTLED);
    assertThat(names).allSatisfy(name -> assertThat(destination.resolve(name)).hasContent(name));

    assertThat(station.staged()).isEmpty();
  }

  @Test
  void goesOnWaitingAfterARestart() throws IOException {
    Files.delete(destination);
    Files.writeString(destination, "in the way");
    Sent sent = station.file("a", 5000);
    CompletableFuture<PublishOutcome> outcome = station.receive(sent);
    until(() -> station.staged().toString().contains("1-0-0"));
    station.close();
    until(outcome::isDone);

    Files.delete(destination);
    station.start();

    until(() -> station.rows(FileState.DELIVERED).size() == 1);
    assertThat(destination.resolve("a")).hasBinaryContent(sent.content());
  }

  /** A copy that stayed would make the file look unpublished after another crash. */
  @Test
  void aRunThatEndedWhileItCopiedAFileLeavesNoCopyBehind() throws IOException {
    Path obstacle = Files.createDirectory(destination.resolve("a"));
    awaitIntent(station.file("a", 10));
    station.close();
    Path first = station.staged().get(0);
    Path second;
    try (StateDirectory state = StateDirectory.open(root.resolve("state"))) {
      Path area = new StagingAreas(state, 1).areaInside(destination);
      second = Files.copy(first, area.resolve(first.getFileName()));
    }

    Files.delete(obstacle);
    station.start();

    until(() -> station.rows(FileState.DELIVERED).size() == 1);
    assertThat(destination.resolve("a")).hasSize(10);
    assertThat(List.of(first, second)).noneMatch(Files::exists);
  }

  @Test
  void publishesOnlyTheLaterOfTwoVersionsThatWaited() throws IOException {
    Path obstacle = Files.createDirectory(destination.resolve("a"));
    awaitIntent(station.file("a", 10));
    awaitIntent(station.file("a", 20));

    Files.delete(obstacle);

    until(
        () ->
            station.rows(FileState.DELIVERED).size() + station.rows(FileState.SUPERSEDED).size()
                == 2);
    assertThat(destination.resolve("a")).hasSize(20);
  }

  @Test
  void losesWhatDoesNotFitHalfOfTheLimitsAndSaysWhy() throws IOException {
    station.close();
    Limits usual = Limits.defaults();
    station.limits = new Limits(usual.database(), new ByteSize(20_000), 100, usual.memory());
    station.start();
    Path obstacle = Files.writeString(destination.resolve("plain"), "");
    awaitIntent(station.file("plain/a", 6000));

    assertThat(station.receive(station.file("plain/b", 6000)).join())
        .isEqualTo(PublishOutcome.REFUSED);
    Files.delete(obstacle);

    until(() -> station.rows(FileState.DELIVERED).size() == 1);
    assertThat(station.rows(FileState.LOST))
        .singleElement()
        .matches(row -> row.cause().contains("plain: a file stands"));
    assertThat(destination.resolve("plain/a")).hasSize(6000);
  }

  private void awaitIntent(Sent sent) {
    Incoming incoming = station.stage(sent);
    CompletableFuture<PublishOutcome> outcome = incoming.finish(sent.description());
    incoming.recorded().join();
    assertThat(outcome).isNotDone();
  }
}
