package org.evencast.bench.kills;

import java.time.Duration;
import java.util.Random;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.report.Findings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Sends the standard workload over a lossy link while SIGKILL hits either side. */
@Command(name = "kills", description = "Kills server and client at random under load.")
public final class KillsCommand extends Case {
  private static final Duration LONGEST_LIFE = Duration.ofMillis(2500);

  @Option(names = "--kills", description = "How many times to kill.")
  int kills = 50;

  @Option(names = "--seed", description = "Chooses the files, the victims and the pauses.")
  long seed = 1;

  @Override
  protected void run(Lab lab, Findings findings) {
    Host site = lab.host("site");
    site.eth0().lose(0.01);
    Daemon server =
        Daemon.server(lab.host("hub"), "rate = '200 Mb/s'", "repair-share = '80%'")
            .channel(CHANNEL)
            .launch();
    Daemon client = Daemon.client(site, "start = 'oldest'").start();
    server.awaitReady();
    Random random = new Random(seed);
    Producer producer = new Producer(server.inbox(CHANNEL), seed);
    Traffic traffic = new Traffic(server, client, producer, client.incoming(CHANNEL), random);
    int serverKills = 0;
    for (int kill = 0; kill < kills; kill++) {
      traffic.flowForUpTo(LONGEST_LIFE);
      Daemon victim = random.nextBoolean() ? server : client;
      serverKills += victim.equals(server) ? 1 : 0;
      victim.job().kill();
      traffic.restart(victim);
    }
    findings.note("kills of the server, of the client", serverKills + ", " + (kills - serverKills));
    traffic.conclude(findings, client.state());
  }
}
