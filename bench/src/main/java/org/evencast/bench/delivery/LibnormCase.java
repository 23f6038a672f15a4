package org.evencast.bench.delivery;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Capture;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Nic;
import org.evencast.bench.lab.Trees;
import org.evencast.bench.peers.NormPeer;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.Generator;
import org.evencast.probe.workload.WorkloadFile;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Exchanges files with libnorm at 2% loss. Each direction runs once with no NACKs, so that only the
 * other side's parity can mend the files, and once with nothing but answers to NACKs.
 */
@Command(name = "libnorm", description = "Files to and from NRL's libnorm, with 2%% loss.")
public final class LibnormCase extends Case {
  private static final Rate RATE = Rate.parse("50 Mb/s");
  private static final NormPeer PEER = new NormPeer("239.255.78.1", Daemon.FIRST_PORT);
  private static final int NORM_DATA = 0x12; // Version 1, type 2.

  @Option(names = "--size", description = "The size of the largest file.")
  ByteSize size = ByteSize.parse("20 MB");

  @Override
  protected void run(Lab lab, Findings findings) {
    for (boolean nacks : new boolean[] {false, true}) {
      fromLibnorm(lab, 5, nacks, findings);
      fromLibnorm(lab, 129, nacks, findings);
    }
    toLibnorm(lab, false, findings);
    toLibnorm(lab, true, findings);
  }

  private void toLibnorm(Lab lab, boolean nacks, Findings findings) {
    String what = "to libnorm, " + (nacks ? "NACKs" : "one way");
    Host hub = lab.host("hub-" + nacks);
    Host site = lab.host("libnorm-site-" + nacks);
    Nic.Fault loss = lose(site, nacks);
    Path destination = site.directory("incoming");
    Job receiver = PEER.receive(site, destination, nacks);
    Capture capture = hub.eth0().capture("udp and src host " + hub.eth0().ipv4());
    Daemon server =
        Daemon.server(hub, "rate = '" + RATE + "'")
            .channel(CHANNEL, "profile = 'norm'", nacks ? "parity = '0%'" : "parity = '25%'")
            .start();
    judge(what, lab, server.submit(CHANNEL, files()), destination, loss, findings);
    server.job().stop();
    receiver.kill();

    Set<List<Long>> symbols = new HashSet<>();
    long[] parityAndRepeats = new long[2];
    capture.read(
        datagram -> {
          ByteBuffer packet = datagram.payload();
          if (packet.get(0) == NORM_DATA) {
            // After the object's id come the block, its length and the symbol's id.
            boolean fresh = symbols.add(List.of((long) packet.getChar(14), packet.getLong(16)));
            parityAndRepeats[0] += packet.getChar(22) >= packet.getChar(20) ? 1 : 0;
            parityAndRepeats[1] += fresh || packet.getChar(22) >= packet.getChar(20) ? 0 : 1;
          }
        });
    findings.atLeast(what + ": parity symbols sent", parityAndRepeats[0], 1);
    // A block that is lost whole may be sent again. All other loss is for parity to mend.
    findings.atMost(
        what + ": source symbols sent twice", parityAndRepeats[1], nacks ? loss.dropped() / 2 : 0);
  }

  private void fromLibnorm(Lab lab, int fecId, boolean nacks, Findings findings) {
    String what = "from libnorm, FEC id " + fecId + ", " + (nacks ? "NACKs" : "one way");
    Host hub = lab.host("libnorm-hub-" + fecId + "-" + nacks);
    Host site = lab.host("site-" + fecId + "-" + nacks);
    Nic.Fault loss = lose(site, nacks);
    Daemon client =
        Daemon.client(site, "nack = " + nacks)
            .subscribe(CHANNEL, "address = '" + PEER.group() + ":" + PEER.port() + "'")
            .start();
    List<WorkloadFile> files = files();
    files.forEach(file -> attempt(() -> Generator.place(file, hub.directory())));
    Job sender = PEER.send(hub, files, RATE, fecId, nacks ? 0 : 16);
    judge(what, lab, files, client.incoming(CHANNEL), loss, findings);
    findings.atLeast(
        what + ": symbols decoded",
        client.metric("symbols_from_parity_total") + client.metric("symbols_from_repair_total"),
        1);
    sender.kill();
    client.job().stop();
  }

  /**
   * Spares the first packets, since a NORM receiver starts at the first object that it hears of.
   * With no NACKs it also spares descriptions, which no parity covers.
   */
  private static Nic.Fault lose(Host site, boolean nacks) {
    String kind = nacks ? "" : " @th,64,8 " + NORM_DATA;
    return site.eth0()
        .drop("meta l4proto udp" + kind + " quota over 20 kbytes numgen random mod 100 < 2");
  }

  private static void judge(
      String what,
      Lab lab,
      List<WorkloadFile> files,
      Path destination,
      Nic.Fault loss,
      Findings findings) {
    lab.awaitArrival(files, destination, Lab.PATIENCE);
    findings.equal(what + ": files intact", Trees.intact(files, destination), files.size());
    findings.atLeast(what + ": packets lost on the way", loss.dropped(), 1);
  }

  private List<WorkloadFile> files() {
    List<WorkloadFile> files = new ArrayList<>();
    for (long bytes : new long[] {size.bytes(), 163_841, 89_600, 150_001}) {
      files.add(new WorkloadFile("band " + files.size() + "/image.nc", bytes));
    }
    return files;
  }
}
