package org.evencast.bench.delivery;

import java.io.File;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.evencast.bench.cases.Case;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.Network;
import org.evencast.bench.lab.VirtualMachine;
import org.evencast.bench.report.Findings;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Two virtual machines each run a server: the NFS server, whose inboxes are exported, and a client
 * of it, whose inboxes are mounted. Each has a slow writer that writes into the other's inboxes.
 */
@Command(
    name = "nfs",
    description = "Slow writers into inboxes that are exported and mounted by NFS.")
public final class NfsCase extends Case {
  private static final int PIECES = 12;
  private static final int PIECE_BYTES = 50_000;

  /** The settings that the manual gives, and the default, which it warns of. */
  private static final Map<String, String> RULES =
      new TreeMap<>(
          Map.of(
              "rename", "complete = 'rename'",
              "quiet", "complete = 'quiet'\nquiet = '90 s'",
              "auto", ""));

  private static final List<Integer> VERSIONS = List.of(3, 4);

  private static final String EXPORT =
      """
      mkdir -p /srv/nfs; mount -t tmpfs nfs /srv/nfs
      echo '/srv/nfs *(rw,no_root_squash,no_subtree_check,fsid=0)' >/etc/exports
      modprobe nfsd; mount -t nfsd nfsd /proc/fs/nfsd
      mkdir -p /run/rpcbind; rpcbind; exportfs -r; rpc.mountd; rpc.nfsd --grace-time 10
      """;

  private static final String MOUNT =
      """
      mkdir -p /mnt/3 /mnt/4
      mount -t nfs -o vers=3,nolock %1$s:/srv/nfs /mnt/3
      mount -t nfs -o vers=4.2 %1$s:/ /mnt/4
      """;

  @Option(names = "--pause", description = "How long a writer rests between pieces of its file.")
  Duration pause = Duration.ofSeconds(5);

  @Override
  protected void run(Lab lab, Findings findings) {
    lab.useQuickCompiler();
    Network network = lab.network();
    VirtualMachine filer = lab.virtualMachine("exported", network);
    VirtualMachine mounter = lab.virtualMachine("mounted", network);
    filer.switchOn();
    mounter.switchOn();
    filer.run(EXPORT);
    Stream.of(filer, mounter).forEach(machine -> machine.run(MOUNT.formatted(filer.ipv4(network))));
    Daemon station = Daemon.client(lab.host("station")).start();

    startServer(filer, 78, version -> "/srv/nfs");
    startServer(mounter, 79, version -> "/mnt/" + version);
    Stream.of(filer, mounter)
        .forEach(
            machine ->
                machine.run(
                    "timeout 400 sh -c 'until grep -w ready /run/server.log; do sleep 1; done'"));
    startWriters(mounter, filer.name());
    startWriters(filer, mounter.name());
    judge(filer, "is exported by NFS", station, findings);
    judge(mounter, "is on a mount of NFS", station, findings);
  }

  private static String channel(String server, int version, String rule) {
    return "%s-v%d-%s".formatted(server, version, rule);
  }

  private static void startServer(VirtualMachine machine, int subnet, IntFunction<String> root) {
    StringBuilder config =
        new StringBuilder("state = '/run/state'\ninterface = 'eth0'\nrate = '4 Mb/s'\n");
    config.append("announce = '%s'\n".formatted(Daemon.ANNOUNCE));
    int group = 0;
    for (int version : VERSIONS) {
      for (Map.Entry<String, String> rule : RULES.entrySet()) {
        config.append(
            "[[channel]]\nname = '%1$s'\ninbox = '%2$s/%1$s'\naddress = '239.255.%3$d.%4$d:4701'\n%5$s\n"
                .formatted(
                    channel(machine.name(), version, rule.getKey()),
                    root.apply(version),
                    subnet,
                    ++group,
                    rule.getValue()));
      }
    }
    machine.write("/run/server.toml", config.toString());
    machine.run(
        "JAVA_HOME='%s' JAVA_OPTS=-XX:TieredStopAtLevel=1 '%s' server -c /run/server.toml >/run/server.log 2>&1 &"
            .formatted(System.getProperty("java.home"), VirtualMachine.EVENCAST));
  }

  /** A writer holds its file open throughout. Only in a rename inbox does it use a hidden name. */
  private void startWriters(VirtualMachine machine, String server) {
    for (int version : VERSIONS) {
      for (String rule : RULES.keySet()) {
        machine.run(
            """
            cd /mnt/%d/%s
            (for piece in $(seq %d); do head -c %d /dev/zero; sleep %d; done >%s; %s) >/dev/null 2>&1 &
            """
                .formatted(
                    version,
                    channel(server, version, rule),
                    PIECES,
                    PIECE_BYTES,
                    pause.toSeconds(),
                    rule.equals("rename") ? ".file" : "file",
                    rule.equals("rename") ? "mv .file file" : ":"));
      }
    }
  }

  private static void judge(
      VirtualMachine server, String warning, Daemon station, Findings findings) {
    for (int version : VERSIONS) {
      for (String rule : List.of("rename", "quiet", "auto")) {
        String channel = channel(server.name(), version, rule);
        File file = station.incoming(channel).resolve("file").toFile();
        station.host().lab().await(file.toString(), Duration.ofMinutes(6), file::exists);
        if (rule.equals("auto")) {
          findings.note(channel + ": bytes", file.length());
          String log = server.run("cat /run/server.log");
          findings.equal(channel + ": the log warns", log.contains(channel + " " + warning), true);
        } else {
          findings.equal(channel + ": bytes", file.length(), (long) PIECES * PIECE_BYTES);
        }
      }
    }
  }
}
