package org.evencast.cli.status;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import org.evencast.cli.process.DaemonKind;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.http.HttpSettings;
import org.evencast.common.net.Addresses;
import org.evencast.common.status.DiskReads;
import org.evencast.common.status.HttpAddressFile;
import org.evencast.server.settings.ServerConfig;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Finds the daemon that runs on a configuration file's state directory. */
public final class StatusFinder {
  private static final int TIMEOUT_MS = 10_000;

  /** Ten times the status of a station with the most channels that it can know of. */
  private static final int MOST_BYTES = 16 << 20;

  /** A daemon's /status.json, and the address of its page. */
  public record Found(URI page, JsonNode status) {}

  /**
   * What a state directory says of its daemon.
   *
   * @param directory its real path; null if it does not exist
   */
  private record Traces(Optional<InetSocketAddress> noted, @Nullable Path directory) {}

  private StatusFinder() {}

  /**
   * Asks the daemon.
   *
   * @throws IOException if it is not running, or has no HTTP port
   */
  public static Found ask(Path configuration) throws IOException {
    if (DaemonKind.of(configuration) == DaemonKind.SERVER) {
      ServerConfig config = ServerConfig.load(configuration);
      return ask("server", config.state(), config.http());
    }
    ClientSettings settings = ClientSettings.load(configuration);
    return ask("client", settings.state(), settings.http());
  }

  private static Found ask(String role, Path state, @Nullable HttpSettings http)
      throws IOException {
    Traces traces = traces(state);
    Set<InetSocketAddress> addresses = new LinkedHashSet<>();
    traces.noted.ifPresent(addresses::add);
    if (http == null && addresses.isEmpty()) {
      throw new IOException(
          "http is off, so the " + role + " cannot be asked; 'evencast files' works without it");
    }
    // The note is absent on a full disk, and closed to other users.
    if (http != null && http.address().getPort() != 0 && traces.directory != null) {
      addresses.add(http.address());
    }
    for (InetSocketAddress address : addresses) {
      URI page = pageAt(address);
      JsonNode status = fetch(page.resolve("status.json"));
      // Another daemon may have the port: it was the default, or the note outlived its writer.
      if (status != null
          && status.at("/overview/state").asText().equals(String.valueOf(traces.directory))) {
        return new Found(page, status);
      }
    }
    throw new IOException("the " + role + " with its state in " + state + " is not running");
  }

  /**
   * If the disk hangs, the daemon is looked for at its configured port: it has most to say then.
   */
  private static Traces traces(Path state) throws IOException {
    try {
      return new DiskReads()
          .read(
              () ->
                  new Traces(
                      HttpAddressFile.read(state),
                      Files.exists(state) ? state.toRealPath() : null));
    } catch (DiskReads.Overdue e) {
      return new Traces(Optional.empty(), state.toAbsolutePath().normalize());
    }
  }

  private static URI pageAt(InetSocketAddress address) {
    InetSocketAddress local =
        address.getAddress().isAnyLocalAddress()
            ? new InetSocketAddress(InetAddress.getLoopbackAddress(), address.getPort())
            : address;
    return URI.create("http://" + Addresses.format(local) + "/");
  }

  /** Null if nothing there speaks JSON. */
  private static @Nullable JsonNode fetch(URI uri) throws IOException {
    HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
    connection.setConnectTimeout(TIMEOUT_MS);
    connection.setReadTimeout(TIMEOUT_MS);
    connection.setInstanceFollowRedirects(false);
    try (InputStream in = connection.getInputStream()) {
      return new ObjectMapper().readTree(in.readNBytes(MOST_BYTES));
    } catch (SocketTimeoutException e) {
      throw new IOException(uri + " did not answer within " + TIMEOUT_MS / 1000 + " s", e);
    } catch (IOException e) {
      LoggerFactory.getLogger(StatusFinder.class).debug("No status at {}", uri, e);
      return null;
    }
  }
}
