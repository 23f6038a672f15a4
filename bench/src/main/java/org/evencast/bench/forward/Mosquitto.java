package org.evencast.bench.forward;

import java.util.UUID;
import org.evencast.bench.cluster.SelfSigned;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;
import org.evencast.bench.lab.Lab;
import org.evencast.cli.demo.Berth;

/**
 * Debian's mosquitto on a host of the lab, with and without TLS. It takes one user, who may use the
 * topics below {@code origin/}, and keeps its subscribers' sessions when it is stopped.
 */
final class Mosquitto {
  static final String USER = "station";
  static final int PLAIN_PORT = 1883;
  static final int TLS_PORT = 8883;

  final Host host;
  final String password = UUID.randomUUID().toString();
  final Berth.Tls tls;
  private Job job;

  Mosquitto(Lab lab) {
    host = lab.host("broker");
    tls = SelfSigned.forAddresses(host.directory(), address());
    host.run(
        """
        mosquitto_passwd -c -b passwords %1$s %2$s
        printf 'user %1$s\\ntopic readwrite origin/#\\n' >acl
        cat >mosquitto.conf <<END
        user root
        password_file passwords
        acl_file acl
        persistence true
        max_queued_messages 0
        log_type all
        listener %3$d
        listener %4$d
        certfile %5$s
        keyfile %6$s
        END
        """
            .formatted(USER, password, PLAIN_PORT, TLS_PORT, tls.certificate(), tls.key()));
    job = launch();
  }

  String address() {
    return host.eth0().ipv4();
  }

  /** The process of its latest start. */
  Job job() {
    return job;
  }

  void start() {
    job = launch();
  }

  /**
   * Prints each message of the channel "data" on a line, also those that came while it was cut off.
   */
  Job subscribe(String name) {
    String command = "mosquitto_sub -h 127.0.0.1 -u %s -P %s -c -i %s -q 1 -t origin/data";
    Job subscriber = host.start((Object[]) command.formatted(USER, password, name).split(" ", -1));
    job.awaitLine("Sending SUBACK to " + name);
    return subscriber;
  }

  private Job launch() {
    Job started = host.start("/usr/sbin/mosquitto", "-c", "mosquitto.conf");
    started.awaitLine("mosquitto version .* running");
    return started;
  }
}
