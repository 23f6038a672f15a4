package org.evencast.common.host;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import org.evencast.common.http.HttpHandler;
import org.evencast.common.http.HttpLimits;
import org.evencast.common.http.HttpServer;
import org.evencast.common.net.PacketLoop;

/**
 * A daemon's clock, threads, sockets and other programs. Its disk comes with its paths: each {@link
 * Path} carries its filesystem, and {@link Disk#of} adds the calls that the JDK lacks.
 */
public interface Host {
  HostClock clock();

  /** For jitter and ids, never for keys. Any thread may use it. */
  RandomGenerator random();

  int cores();

  /** Threads of this name, which may wait for a disk or a server but never for a future. */
  Worker newWorker(String name, int threads);

  /** Starts a thread for protocol state and UDP sockets. */
  PacketLoop newLoop(String name);

  /**
   * Starts answering HTTP requests.
   *
   * @throws IOException with the kernel's reason, if the address cannot be had
   */
  HttpServer serve(String name, InetSocketAddress address, HttpLimits limits, HttpHandler handler)
      throws IOException;

  /** A request that is not sent yet, and will go through no proxy. */
  HttpURLConnection request(URI url) throws IOException;

  /**
   * The clients for PostgreSQL, S3 and MQTT.
   *
   * @throws IOException if this program does not have them
   */
  Services services() throws IOException;

  /** Starts a program with no input and no output, and with this process's standard error. */
  Process launch(List<String> words) throws IOException;

  /** A directory of this user's alone, which outlasts the process and is empty after a reboot. */
  Path sharedMemory() throws IOException;

  /**
   * Lets a daemon that stops wait for its workers. Nothing else waits for a future.
   *
   * @return whether it has completed, in whatever way
   */
  boolean await(CompletableFuture<?> future, Duration patience);
}
