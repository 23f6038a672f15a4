package org.evencast.bench.relays;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.evencast.bench.lab.Daemon;
import org.evencast.bench.lab.Host;
import org.evencast.probe.workload.WorkloadFile;

/** What the tests of relays and paths set up again and again. */
final class Sites {
  static final String GROUPS = "groups = ['239.255.77.1:4700', '239.255.78.0/24:4701-4703']";

  private Sites() {}

  /** A relay that hears multicast on its eth0, and serves the lab there. */
  static Daemon relay(Host host, String... more) {
    String usual = "interface = 'eth0'\nlisten = '%s'\ngateways = '10.77.0.0/16'\n%s\n%s";
    return Daemon.relay(host, usual.formatted(host.eth0().ipv4(), GROUPS, String.join("\n", more)));
  }

  static String amt(Host relay) {
    return "'amt://" + relay.eth0().ipv4() + "'";
  }

  static void start(Daemon... daemons) {
    Stream.of(daemons).forEach(Daemon::launch);
    Stream.of(daemons).forEach(Daemon::awaitReady);
  }

  static List<WorkloadFile> file(String name, int megabytes) {
    return List.of(new WorkloadFile(name, megabytes * 1_000_000L));
  }

  /** Submits a file, and returns once the client has begun to receive it. */
  static List<WorkloadFile> begin(Daemon server, Daemon client, List<WorkloadFile> file) {
    double before = client.metric("packets_total");
    server.submit("data", file);
    server
        .host()
        .lab()
        .await("a file to begin", () -> client.metric("packets_total") > before + 100);
    return file;
  }

  /** Waits until the client has heard this channel's heartbeat. */
  static void awaitChannel(Daemon client, String channel) {
    Pattern heard =
        Pattern.compile("evencast_client_packets_total\\{.*\"" + channel + "\".*} [1-9]");
    client
        .host()
        .lab()
        .await("channel " + channel, () -> heard.matcher(client.get("/metrics")).find());
  }
}
