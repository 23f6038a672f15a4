package org.evencast.bench.recovery;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Installation;

/** Debian's nginx, with the configuration that is shipped for it. */
final class Cache {
  private static final String MAIN =
      """
      user root;
      daemon off;
      pid %1$s/nginx.pid;
      error_log stderr notice;
      events {}
      http {
        access_log off;
        client_body_temp_path %1$s/body;
        proxy_temp_path %1$s/proxy;
        fastcgi_temp_path %1$s/fastcgi;
        uwsgi_temp_path %1$s/uwsgi;
        scgi_temp_path %1$s/scgi;
        %2$s
      }
      """;

  private Cache() {}

  /** Starts it in front of {@code upstream}, and returns its URL. */
  static String start(Host host, String upstream) throws IOException {
    Path directory = host.directory();
    String site =
        Files.readString(Installation.projectRoot().resolve("config/nginx-catch-up.conf"))
            .replace("198.51.100.10:8472", upstream)
            .replace("/var/lib/nginx", directory.toString());
    Path config =
        Files.writeString(directory.resolve("nginx.conf"), MAIN.formatted(directory, site));
    host.start("nginx", "-e", "stderr", "-c", config).awaitLine("start worker process");
    return "http://" + host.eth0().ipv4() + ":8472";
  }
}
