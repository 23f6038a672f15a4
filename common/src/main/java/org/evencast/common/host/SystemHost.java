package org.evencast.common.host;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.HttpURLConnection;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.random.RandomGenerator;
import org.evencast.common.http.HttpHandler;
import org.evencast.common.http.HttpLimits;
import org.evencast.common.http.HttpServer;
import org.evencast.common.http.NettyHttpServer;
import org.evencast.common.net.NettyPacketLoop;
import org.evencast.common.net.PacketLoop;
import org.evencast.common.threads.Threads;

/** The machine that this process runs on. */
public final class SystemHost implements Host {
  public static final SystemHost INSTANCE = new SystemHost();

  private static final Set<PosixFilePermission> PRIVATE =
      PosixFilePermissions.fromString("rwx------");

  private SystemHost() {}

  @Override
  public HostClock clock() {
    return SystemClock.INSTANCE;
  }

  /** Its seed is the kernel's, so that stations which start together draw different ids. */
  @Override
  public RandomGenerator random() {
    return new SecureRandom();
  }

  @Override
  public int cores() {
    return Runtime.getRuntime().availableProcessors();
  }

  @Override
  public Worker newWorker(String name, int threads) {
    return new SystemWorker(Threads.factory(name), threads);
  }

  @Override
  public PacketLoop newLoop(String name) {
    return new NettyPacketLoop(name);
  }

  @Override
  public HttpServer serve(
      String name, InetSocketAddress address, HttpLimits limits, HttpHandler handler)
      throws IOException {
    return NettyHttpServer.start(name, address, limits, handler);
  }

  @Override
  public HttpURLConnection request(URI url) throws IOException {
    return (HttpURLConnection) url.toURL().openConnection(Proxy.NO_PROXY);
  }

  @Override
  public Services services() throws IOException {
    return ServiceLoader.load(Services.class, Services.class.getClassLoader())
        .findFirst()
        .orElseThrow(
            () ->
                new IOException(
                    "A cluster or a forward needs the library evencast-adapters on the class path"));
  }

  @Override
  public Process launch(List<String> words) throws IOException {
    Process process =
        new ProcessBuilder(words)
            .redirectOutput(Redirect.DISCARD)
            .redirectError(Redirect.INHERIT)
            .start();
    process.getOutputStream().close();
    return process;
  }

  @Override
  public Path sharedMemory() throws IOException {
    String user = System.getProperty("user.name").replaceAll("\\W", "_");
    Path directory = Path.of("/dev/shm", "evencast-" + user);
    claim(directory);
    return directory;
  }

  @Override
  public boolean await(CompletableFuture<?> future, Duration patience) {
    try {
      future.get(patience.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | CancellationException | TimeoutException e) {
      // The caller asks only whether it is over.
    }
    return future.isDone();
  }

  /** Anybody can make names in shared memory, and only this user may speak for this server. */
  private static void claim(Path directory) throws IOException {
    try {
      Files.createDirectory(directory, PosixFilePermissions.asFileAttribute(PRIVATE));
    } catch (FileAlreadyExistsException e) {
      if (!Files.isDirectory(directory, NOFOLLOW_LINKS)
          || !Files.getOwner(directory).equals(Files.getOwner(Path.of("/proc/self")))
          || !Files.getPosixFilePermissions(directory).equals(PRIVATE)) {
        throw new IOException("it is not this user's alone", e);
      }
    }
  }
}
