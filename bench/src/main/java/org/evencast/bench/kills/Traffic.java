package org.evencast.bench.kills;

import static org.evencast.bench.lab.LabException.attempt;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.LabException;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.probe.workload.WorkloadFile;

/**
 * Files on their way from a producer at the server to a consumer at the station, while the daemons
 * are ended and started again. Both work on the caller's thread, so neither is ever interrupted.
 */
final class Traffic {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int NAMES_SHOWN = 10;

  /** One start in so many is not waited for, so that recovery itself is interrupted. */
  private static final int HASTY_ONE_IN = 4;

  private final Daemon server;
  private final Daemon client;
  private final Lab lab;
  private final Random random;
  private final Producer producer;
  private final Consumer consumer;

  /** The lines with "missed" from runs of the station that have ended. */
  private final List<String> missed = new ArrayList<>();

  Traffic(Daemon server, Daemon client, Producer producer, Path incoming, Random random) {
    this.server = server;
    this.client = client;
    this.producer = producer;
    this.random = random;
    lab = server.host().lab();
    consumer = new Consumer(incoming, producer.handedOver());
  }

  /** Lets files flow for a random time. */
  void flowForUpTo(Duration longest) {
    long endNs = System.nanoTime() + random.nextLong(longest.toNanos());
    flowUntil("the next crash", () -> System.nanoTime() - endNs > 0);
  }

  /** Takes what a crash has left in the destination, before the daemon can mend it. */
  void restart(Daemon victim) {
    consumer.takeAll();
    if (victim.equals(client)) {
      noteMissed();
    }
    victim.launch();
    if (random.nextInt(HASTY_ONE_IN) != 0) {
      flowUntil("a restart", () -> victim.job().log().contains(" is ready"));
    }
  }

  /** The bytes that were handed over from the first file on that the station still lacks. */
  long lagBytes() {
    return producer.handedOver().values().stream()
        .dropWhile(file -> consumer.taken.contains(file.name()))
        .mapToLong(WorkloadFile::size)
        .sum();
  }

  /** Lets files flow, with both daemons left in peace, until the lag is down to this. */
  void flowUntilLagIs(long bytes) {
    flowUntil("the station to catch up", () -> lagBytes() <= bytes);
  }

  /** Waits for the last files, stops the station, and checks what became of every file. */
  void conclude(Findings findings, Path stationState) {
    Set<String> sent = producer.handedOver().keySet();
    server.awaitReady();
    client.awaitReady();
    try {
      lab.await(
          "all " + sent.size() + " files, and health", Duration.ofMinutes(3), this::hasSettled);
    } catch (LabException e) {
      System.err.println("Not all files came to rest; the findings say what is amiss.");
    }
    findings.equal("the server's health", health(server), "ok");
    findings.equal("the station's health", health(client), "ok");
    findings.equal("files that the station still waits for", awaitedFiles(), 0L);
    findings.equal("the station's exit status", client.job().stop(), 0);
    consumer.takeAll();
    noteMissed();
    findings.note("files handed over", sent.size());
    expectNone(findings, "files that did not arrive", without(sent, consumer.taken));
    expectNone(findings, "files that were published twice", consumer.twice);
    expectNone(findings, "files that were partial or wrong", consumer.wrong);
    expectNone(findings, "log lines about missed files", missed);
    checkRecords(findings, "the ledger", client, "delivered");
    checkRecords(findings, "the server's history", server, "sent");
    findings.equal("files left in staging", Trees.list(stationState.resolve("staging")).size(), 0);
  }

  private void noteMissed() {
    client.job().log().lines().filter(line -> line.contains("missed")).forEach(missed::add);
  }

  private void flowUntil(String what, BooleanSupplier condition) {
    lab.await(
        what,
        Duration.ofMinutes(3),
        () -> {
          for (Daemon daemon : List.of(server, client)) {
            if (!daemon.job().isAlive()) {
              throw new LabException("a daemon ended by itself: " + daemon.job());
            }
          }
          producer.keepUp();
          consumer.takeAll();
          return condition.getAsBoolean();
        });
  }

  /** The server's queue counts too: a file that it has queued twice may be the last to go. */
  private boolean hasSettled() {
    consumer.takeAll();
    return consumer.taken.containsAll(producer.handedOver().keySet())
        && server.metric("queue_files") == 0
        && awaitedFiles() == 0
        && health(server).equals("ok")
        && health(client).equals("ok");
  }

  private long awaitedFiles() {
    return (long) (client.metric("incomplete_files") + client.metric("pending_objects"));
  }

  /** Each file must have exactly one row in {@code evencast files}, in the given state. */
  private void checkRecords(Findings findings, String records, Daemon daemon, String state) {
    Set<String> unlisted = new HashSet<>(producer.handedOver().keySet());
    List<String> others = new ArrayList<>();
    String listing = daemon.command("files", "--json").awaitSuccess();
    for (String line : listing.lines().filter(text -> text.startsWith("{")).toList()) {
      JsonNode row = attempt(() -> JSON.readTree(line));
      String found = row.path("state").asText();
      boolean expected = found.equals(state) && unlisted.remove(row.path("name").asText());
      // An "unknown" row stands for no file. It says that a stream began unheard.
      if (!expected && !found.equals("unknown")) {
        others.add(line);
      }
    }
    expectNone(findings, "files that " + records + " does not have as " + state, unlisted);
    expectNone(findings, "other rows in " + records, others);
  }

  private static void expectNone(Findings findings, String what, Collection<String> found) {
    findings.equal(what, found.size(), 0);
    found.stream().limit(NAMES_SHOWN).forEach(one -> System.err.println(what + ": " + one));
  }

  private static List<String> without(Set<String> all, Set<String> some) {
    return all.stream().filter(name -> !some.contains(name)).toList();
  }

  private static String health(Daemon daemon) {
    return daemon.get("/health").strip();
  }
}
