package org.evencast.api;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import org.awaitility.Awaitility;

/** Settings for both ends of a channel "news" on {@code lo}, with a group of its own. */
record Site(Path root, String group) {
  static final Duration PATIENCE = Duration.ofSeconds(90);

  static Site in(Path root) throws IOException {
    try (DatagramSocket free = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
      int host = ThreadLocalRandom.current().nextInt(1, 255);
      return new Site(root, "239.253.0." + host + ":" + free.getLocalPort());
    }
  }

  Settings uri(String query) {
    return Settings.fromUri(
        URI.create("evencast://" + group + "/news?interface=lo&" + query), root);
  }

  Settings server(String top, String channel) {
    return Settings.fromText(
        """
        name = 'hub'
        state = 'server'
        interface = 'lo'
        rate = '200 Mb/s'
        ttl = 0
        http = '127.0.0.1:0'
        settle = '20 ms'
        %s
        [[channel]]
        name = 'news'
        address = '%s'
        inbox = 'outgoing'
        %s
        """
            .formatted(top, group, channel),
        root);
  }

  Settings server() {
    return server("", "");
  }

  Settings client(String top, String subscription) {
    return Settings.fromText(
        """
        state = 'client'
        interface = 'lo'
        http = '127.0.0.1:0'
        durable = false
        %s
        [[subscribe]]
        address = '%s'
        directory = 'incoming'
        %s
        """
            .formatted(top, group, subscription),
        root);
  }

  Settings client() {
    return client("", "");
  }

  Path incoming(String name) {
    return root.resolve("incoming").resolve(name);
  }

  static void until(Callable<Boolean> condition) {
    Awaitility.await()
        .atMost(PATIENCE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(10))
        .pollInSameThread()
        .until(condition);
  }
}
