package org.evencast.server.daemon;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.settings.ServerConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A lone server with {@code duplicates}. */
class DuplicatesTest extends Site {
  private static final String ON = "duplicates = '1 h'";
  private int puts;

  @ParameterizedTest
  @ValueSource(ints = {10, 100_000})
  void dropsASecondCopyAcrossARestartAndSendsAChangeAndAChangeBack(int size) throws Exception {
    start("", ON + "\ncompress = true");
    putAndWait("x", 'A', size);
    putAndWait("x", 'A', size);
    putAndWait("other", 'A', size);
    stop();
    start("", ON);
    putAndWait("x", 'A', size);
    putAndWait("x", 'B', size);
    putAndWait("x", 'A', size);

    assertThat(states())
        .containsExactly("x sent", "other sent", "x sent", "x sent", "x duplicate", "x duplicate");
    assertThat(view().count(QueueCounter.FILES_DUPLICATE)).isOne();
    assertThat(stored()).hasSize(4);
  }

  @Test
  void aBundleGoesWithoutItsDuplicates() throws Exception {
    offer("old-", 20, 1000);
    start("", ON);
    assertEachArrivesOnce();
    stop();
    for (String name : offered.keySet()) {
      Files.write(inbox.resolve(name), offered.get(name).array());
    }
    offer("new-", 20, 1000);
    start("", ON + "\nquiet = '0 s'");

    assertEachArrivesOnce();
    until(() -> view().count(QueueCounter.FILES_DUPLICATE) == 20);
    assertThat(states())
        .filteredOn(line -> line.endsWith("duplicate"))
        .hasSize(20)
        .allMatch(line -> line.startsWith("old-"));
  }

  @Test
  void knowsSecondCopiesOfAllThatACrashLeftUnqueued() throws Exception {
    start("", ON);
    stop();
    offer("file-", 300, 10);
    long id = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    for (String name : offered.keySet()) {
      Path taken = Files.createDirectory(state().resolve("store/data/" + id++));
      Files.copy(inbox.resolve(name), taken.resolve(name));
    }

    start("", ON + "\nquiet = '0 s'");

    until(
        () -> states().stream().filter(line -> line.matches(".* (sent|duplicate)")).count() == 600);
    assertThat(view().count(QueueCounter.FILES_DUPLICATE)).isEqualTo(300);
    assertEachArrivesOnce();
  }

  @Test
  void aChangeWhileItWasOffDoesNotMakeTheChangeBackADuplicate() throws Exception {
    start("", ON);
    putAndWait("x", 'A', 10);
    server.apply(ServerConfig.load(configure("", "")));
    putAndWait("x", 'B', 10);
    server.apply(ServerConfig.load(configure("", ON)));
    putAndWait("x", 'A', 10);
    assertThat(states()).containsExactly("x sent", "x sent", "x sent");
  }

  @Test
  void aFileThatHasExpiredIsWelcomeAgain() throws Exception {
    start("rate = '200 kb/s'", ON + "\nmax-age = '200 ms'");
    put("blocker", 'A', 1_000_000);
    until(() -> states().contains("blocker sending"));
    for (int copy = 1; copy <= 2; copy++) {
      int copies = copy;
      put("x", 'A', 10);
      until(() -> view().count(QueueCounter.FILES_EXPIRED) == copies);
    }
    assertThat(view().count(QueueCounter.FILES_DUPLICATE)).isZero();
  }

  private void put(String name, char letter, int size) throws IOException {
    Path draft = Files.writeString(inbox.resolve(".writing"), String.valueOf(letter).repeat(size));
    Files.move(draft, inbox.resolve(name), ATOMIC_MOVE);
  }

  private void putAndWait(String name, char letter, int size) throws IOException {
    put(name, letter, size);
    puts++;
    until(
        () ->
            states().stream().filter(line -> line.matches(".* (sent|duplicate)")).count() == puts);
    until(() -> server.hasBeenQuietFor(Duration.ZERO));
  }

  private List<String> states() throws IOException {
    return listing().stream().map(file -> file.name() + " " + file.state()).toList();
  }
}
