package org.evencast.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.common.files.Utf8Paths;
import org.evencast.probe.workload.GeneratedContent;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.wire.Sha256;

/** One of the demo's nodes: a real server in a process of its own, so that it can be killed. */
final class DemoNode implements AutoCloseable {
  private static final int HTTP_LIMIT_MS = 10_000;

  final String name;

  private final Path home;
  private final String http;
  private final LocalProcess process;

  DemoNode(
      Path home, DemoSettings settings, LocalPostgres database, LocalMinio store, Class<?> main)
      throws IOException {
    this.home = home;
    name = home.getFileName().toString();
    http = Berth.onLoopback(home).addressAndPort();
    for (DemoChannel channel : DemoChannel.values()) {
      Files.createDirectories(inbox(channel));
    }
    String cluster =
        """
        name = "demo"
        [cluster]
        database = "postgresql://%1$s@%2$s/%1$s"
        store = "s3://%3$s/demo"
        endpoint = "%4$s"
        node = "%5$s"
        """
            .formatted(
                LocalPostgres.NAME,
                database.addressAndPort(),
                LocalMinio.BUCKET,
                store.endpoint(),
                name);
    Path config = Files.writeString(home.resolve("server.toml"), settings.server(http, cluster));
    Map<String, String> environment = new HashMap<>(store.clientEnvironment());
    environment.put("PGPASSWORD", database.password());
    environment.put("EVENCAST_LOG", "info");
    process =
        new LocalProcess(command(main, config), environment, home.resolve("node-" + name + ".log"));
  }

  private List<String> command(Class<?> main, Path config) {
    String classPath =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(entry -> Path.of(entry).toAbsolutePath().toString())
            .collect(Collectors.joining(File.pathSeparator));
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Xmx512m",
        "-XX:+UseSerialGC",
        "-XX:-UsePerfData",
        "-XX:TieredStopAtLevel=1", // It ends before the optimising compiler would have paid off.
        "--add-modules=jdk.incubator.vector",
        "--enable-native-access=ALL-UNNAMED",
        "-Djava.io.tmpdir=" + home, // What a killed process leaves goes with the demo's files.
        "-cp",
        classPath,
        main.getName(),
        "server",
        "-c",
        config.toString());
  }

  void awaitReady() throws IOException {
    process.awaitOutput(" is ready");
  }

  boolean isSending() throws IOException {
    URLConnection page =
        URI.create("http://" + http + "/metrics").toURL().openConnection(Proxy.NO_PROXY);
    page.setConnectTimeout(HTTP_LIMIT_MS);
    page.setReadTimeout(HTTP_LIMIT_MS);
    try (InputStream in = page.getInputStream()) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .anyMatch(line -> line.matches("evencast_server_sending(\\{.*})? 1(\\.0)?"));
    }
  }

  /** Puts a generated file in the inbox of its channel, and returns its hash. */
  Sha256 submit(WorkloadFile file) throws IOException {
    Path prepared = home.resolve("prepared");
    GeneratedContent.write(file, prepared);
    Sha256 hash = DemoFiles.hash(prepared);
    Files.createDirectories(Objects.requireNonNull(placeOf(file).getParent()));
    Files.move(prepared, placeOf(file));
    return hash;
  }

  /** A file leaves the inbox once the database and the bucket both have it. */
  boolean hasAccepted(WorkloadFile file) {
    return !Files.exists(placeOf(file));
  }

  List<String> complaints() throws IOException {
    return process.output().lines().filter(line -> line.matches(".* (WARN|ERROR) .*")).toList();
  }

  void kill() throws IOException {
    process.kill();
  }

  @Override
  public void close() throws IOException {
    kill();
  }

  private Path placeOf(WorkloadFile file) {
    return Utf8Paths.resolve(inbox(DemoChannel.of(file)), file.name());
  }

  private Path inbox(DemoChannel channel) {
    return home.resolve("outgoing/" + channel);
  }
}
