package org.evencast.bench.delivery;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.TreeMap;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.VirtualMachine;
import org.evencast.bench.report.Findings;
import picocli.CommandLine.Command;

/**
 * Runs the demo on an emulated arm64 machine with Debian's JRE, and then a signed server there. Its
 * station is on this host and cannot ask for repair, so arm64's parity must mend what it loses.
 */
@Command(
    name = "arm64",
    description = "The demo, and a signed transfer to this host, on an emulated arm64.")
public final class Arm64Case extends Case {
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private static final String SERVER =
      """
      state = '/run/state'
      interface = 'eth0'
      rate = '4 Mb/s'
      announce = '%s'
      key = 'server.key'

      [[channel]]
      name = '%s'
      address = '239.255.78.1:4701'
      inbox = '/run/inbox'
      parity = '30%%'
      compress = true
      """
          .formatted(Daemon.ANNOUNCE, CHANNEL);

  /** Makes the JVM list, as it ends, every method that has run. */
  private static final String WITNESS =
      "-XX:+UnlockDiagnosticVMOptions -XX:+LogTouchedMethods -XX:+PrintTouchedMethodsAtExit";

  /** What has run, by the method that shows it. */
  private static final Map<String, String> SIGNS =
      new TreeMap<>(
          Map.of(
              "the native transport", "io/netty/channel/epoll/EpollDatagramChannel.doWrite:",
              "the vector kernel", "org/evencast/fec/code/Kernels.takeOver:",
              "inotify, through libc", "org/evencast/common/files/Linux.inotifyAddWatch:"));

  @Override
  protected void run(Lab lab, Findings findings) {
    VirtualMachine arm =
        lab.virtualMachine("arm", VirtualMachine.Architecture.ARM64, lab.network());
    arm.switchOn();
    findings.equal("the machine", arm.run("uname -m").strip(), "aarch64");
    findings.note("its JRE", arm.run("java -version").lines().findFirst().orElseThrow());

    String demo = arm.run(VirtualMachine.EVENCAST + " demo && echo 0 || echo $?");
    System.out.print(demo);
    findings.equal(
        "the demo's exit status",
        demo.lines().reduce((earlier, later) -> later).orElseThrow(),
        "0");
    transfer(lab, arm, findings);
  }

  private static void transfer(Lab lab, VirtualMachine arm, Findings findings) {
    arm.write("/run/server.toml", SERVER);
    arm.run(VirtualMachine.EVENCAST + " keygen server.key");
    Host site = lab.host("site");
    attempt(
        () -> Files.writeString(site.directory().resolve("server.pub"), arm.run("cat server.pub")));
    Daemon station = Daemon.client(site, "trust = 'server.pub'", "nack = false").start();
    site.eth0().lose(0.05);
    arm.run(
        "JAVA_OPTS='%s' %s server -c server.toml >server.log 2>&1 & echo $! >server.pid"
            .formatted(WITNESS, VirtualMachine.EVENCAST));
    arm.run("until grep -w ready server.log; do sleep 1; kill -0 $(cat server.pid); done");

    // The first file is work enough to start the vector kernel's warm-up.
    send("first", "head -c 4000000 /dev/urandom", arm, station, findings);
    arm.run("while grep -qs fec-warm-up /proc/$(cat server.pid)/task/*/comm; do sleep 1; done");
    double mendedBefore = station.metric("symbols_from_parity_total");
    send("random", "head -c 4000000 /dev/urandom", arm, station, findings);
    double bytesBefore = station.metric("bytes_total");
    send("text", "yes 'a line of text' | head -c 4000000", arm, station, findings);
    findings.atMost(
        "bytes received for the 4 MB of text", station.metric("bytes_total") - bytesBefore, 1e6);
    findings.atLeast(
        "symbols mended by parity after the warm-up",
        station.metric("symbols_from_parity_total") - mendedBefore,
        50.0);

    arm.run(
        "kill $(cat server.pid); while ps -o stat= $(cat server.pid) | grep -qv Z; do sleep 1; done");
    SIGNS.forEach(
        (what, method) ->
            findings.equal(
                what + " has run",
                !arm.run("grep -F '%s' server.log || true".formatted(method)).isEmpty(),
                true));
  }

  private static void send(
      String name, String content, VirtualMachine arm, Daemon station, Findings findings) {
    String hash =
        arm.run("%s | tee inbox/.new | sha256sum; mv inbox/.new inbox/%s".formatted(content, name));
    Path arrived = station.incoming(CHANNEL).resolve(name);
    station.host().lab().await(arrived.toString(), PATIENCE, () -> Files.exists(arrived));
    findings.equal(
        name + ": intact", station.host().run("sha256sum <" + arrived).equals(hash), true);
  }
}
