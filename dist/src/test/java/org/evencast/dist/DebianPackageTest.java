package org.evencast.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The package's life under a real systemd, so that the units' hardening is in force. */
@Tag("lab")
class DebianPackageTest {
  private static final String UNITS = "evencast-server evencast-client evencast-relay";
  private static final String RECEIVED = "/var/lib/evencast/client/incoming/bulletins/day/1*.txt";

  private Container host;
  private Shell shell;

  @Test
  void installsIdleDeliversReloadsAndIsPurgedWithoutItsFiles(@TempDir Path directory)
      throws IOException {
    try (Container container = new Container(directory, Path.of(System.getProperty("deb")))) {
      host = container;
      shell = container.shell();
      host.until("systemctl is-active basic.target");
      install();
      start();
      deliver();
      reload();
      purge();
    }
  }

  private void install() {
    // Java may have come from elsewhere than a package.
    shell.run("dpkg --force-depends --no-triggers -i /mnt/*.deb");

    assertThat(shell.run("systemd-analyze verify --man=no /usr/lib/systemd/system/evencast-*"))
        .isEmpty();
    assertThat(shell.attempt("systemctl is-enabled " + UNITS).output().lines())
        .containsOnly("disabled");
    assertThat(shell.attempt("systemctl is-active " + UNITS).output().lines())
        .containsOnly("inactive");
  }

  private void start() {
    shell.run(
        """
        cd /etc/evencast
        sed -i 's/"eth0"/"lo"/; s/^listen = "[^:]*/listen = "127.0.0.1/' *.toml
        sed -i '/^directory/a on-file = ["cp", "-t", "/var/lib/evencast/client"]' client.toml
        systemctl set-environment LC_ALL=C
        systemctl enable --now %s
        """
            .formatted(UNITS));
    for (String unit : UNITS.split(" ", -1)) {
      host.until("journalctl -u " + unit + " | grep -w ready");
      assertThat(shell.run("ps -o user:20= -p " + pid(unit))).isEqualTo(unit);
    }

    assertThat(shell.run("cat /proc/" + pid("evencast-server") + "/maps"))
        .contains("netty_transport_native_epoll", "sqlitejdbc", "/jna");
    assertThat(shell.run("ls -l /proc/" + pid("evencast-server") + "/fd")).contains("inotify");
  }

  /** The producer is another user, with a subdirectory of its own and a name that is not ASCII. */
  private void deliver() {
    shell.run(
        """
        cd /var/lib/evencast/server/outgoing/bulletins
        setpriv --reuid=nobody --regid=nogroup --groups=evencast-server bash -ec \\
          "umask 022; mkdir day; echo sunny >day/1$'\\xc3\\xa9'.txt"
        """);

    host.until("grep sunny /var/lib/evencast/client/1$'\\xc3\\xa9'.txt");
    String consumer = "setpriv --reuid=nobody --regid=nogroup --groups=evencast-client ";
    assertThat(shell.run(consumer + "cat " + RECEIVED)).isEqualTo("sunny");
    assertThat(shell.attempt(consumer + "ls /var/lib/evencast/client/state").status()).isNotZero();
  }

  private void reload() {
    shell.run("sed -i 's/^rate = .*/rate = \"20 Mb\\/s\"/' /etc/evencast/server.toml");
    shell.run("systemctl reload evencast-server");
    host.until("journalctl -u evencast-server | grep 'INFO  The configuration is applied'");

    shell.run("systemctl reload evencast-relay");
    shell.run("echo nonsense >>/etc/evencast/client.toml");
    assertThat(shell.attempt("systemctl reload evencast-client").status()).isNotZero();
    assertThat(shell.run("systemctl is-active " + UNITS).lines()).containsOnly("active");
  }

  private void purge() {
    shell.run("dpkg --no-triggers --purge evencast");

    assertThat(shell.run("ps -e -o user:20=")).doesNotContain("evencast");
    assertThat(shell.run("journalctl -u 'evencast-*'")).doesNotContain("Failed with result");
    assertThat(shell.run("find /etc /usr/bin /usr/lib/systemd -name '*evencast*'")).isEmpty();
    assertThat(shell.run("cat " + RECEIVED)).isEqualTo("sunny");
  }

  private static String pid(String unit) {
    return "$(systemctl show --value -p MainPID " + unit + ")";
  }
}
