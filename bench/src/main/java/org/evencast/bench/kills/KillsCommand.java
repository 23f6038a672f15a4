package org.evencast.bench.kills;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.function.BooleanSupplier;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Sends the standard workload over a lossy link while SIGKILL hits either side. */
@Command(name = "kills", description = "Kills server and client at random under load.")
public final class KillsCommand implements Callable<Integer> {
  private static final String CHANNEL = "data";
  private static final Rate OFFERED = Rate.parse("40 Mb/s");
  private static final int LONGEST_LIFE_MS = 2500;

  /** One kill in so many does not wait for "ready", so that recovery itself is interrupted. */
  private static final int HASTY_ONE_IN = 4;

  @Option(names = "--kills", description = "How many times to kill.")
  int kills = 50;

  @Option(names = "--seed", description = "Chooses the files, the victims and the pauses.")
  long seed = 1;

  @Override
  public Integer call() {
    return run(kills, seed).print();
  }

  static Findings run(int kills, long seed) {
    try (Lab lab = Lab.open()) {
      Host site = lab.host("site");
      site.eth0().lose(0.01);
      Daemon server =
          Daemon.server(lab.host("hub"), "rate = '200 Mb/s'", "repair-share = '80%'")
              .channel(CHANNEL)
              .launch();
      Daemon client = Daemon.client(site, "start = 'oldest'").start();
      server.awaitReady();
      Load load = new Load(server, client, seed);
      Random random = new Random(seed);
      int serverKills = 0;
      for (int kill = 0; kill < kills; kill++) {
        long endNs = System.nanoTime() + 1_000_000L * random.nextInt(LONGEST_LIFE_MS);
        load.keepUpUntil(() -> System.nanoTime() - endNs > 0);
        Daemon victim = random.nextBoolean() ? server : client;
        serverKills += victim.equals(server) ? 1 : 0;
        victim.job().kill();
        load.consumer.takeAll();
        victim.launch();
        if (random.nextInt(HASTY_ONE_IN) != 0) {
          load.keepUpUntil(() -> victim.job().log().contains(" is ready"));
        }
      }
      Findings findings = new Findings();
      findings.note(
          "kills of the server, of the client", serverKills + ", " + (kills - serverKills));
      load.conclude(findings);
      return findings;
    }
  }

  /** A producer at the server and a consumer at the station. */
  private static final class Load {
    final Consumer consumer;

    private final Daemon server;
    private final Daemon client;
    private final Lab lab;
    private final StandardWorkload workload;
    private final Map<String, WorkloadFile> sent = new HashMap<>();
    private long dueNs = System.nanoTime();

    Load(Daemon server, Daemon client, long seed) {
      this.server = server;
      this.client = client;
      lab = server.host().lab();
      workload = new StandardWorkload(seed);
      consumer = new Consumer(client.incoming(CHANNEL), client.host().directory("consumer"), sent);
    }

    void keepUpUntil(BooleanSupplier condition) {
      lab.await(
          "the next kill",
          () -> {
            while (System.nanoTime() - dueNs > 0) {
              WorkloadFile file = workload.next();
              sent.put(file.name(), file);
              server.submit(CHANNEL, List.of(file));
              dueNs += (long) (1e9 * (double) file.size() / OFFERED.bytesPerSecond());
            }
            consumer.takeAll();
            return condition.getAsBoolean();
          });
    }

    void conclude(Findings findings) {
      server.awaitReady();
      client.awaitReady();
      lab.await(
          "all " + sent.size() + " files",
          Duration.ofMinutes(3),
          () -> {
            consumer.takeAll();
            return consumer.taken.size() >= sent.size()
                && client.metric("incomplete_files") + client.metric("pending_objects") == 0;
          });
      findings.equal("the client's exit status", client.job().stop(), 0);
      consumer.takeAll();
      findings.equal("files that arrived", consumer.taken.size(), sent.size());
      findings.equal("files that were published twice", consumer.twice, 0);
      findings.equal("files with wrong bytes", consumer.wrong, 0);
      String ledger = client.command("files", "--json", "--state", "delivered").awaitSuccess();
      findings.equal(
          "files that the ledger has as delivered",
          (int) ledger.lines().filter(line -> line.startsWith("{")).count(),
          sent.size());
      findings.equal(
          "files left in staging", Trees.list(client.state().resolve("staging")).size(), 0);
    }
  }
}
