package org.evencast.bench.repair;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetSocketAddress;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Job;

/** Forwards NACKs after a delay. To the protocol that is the same as a long round trip. */
public final class FarAway {
  public static final int PORT = 4690;

  private static final int LIFE_MS = 300_000;

  private FarAway() {}

  /** Runs in a host, and forwards to the same port of the server's. */
  public static Job start(Host host, Host server, long delayMs) {
    Job job = host.java(FarAway.class, host.eth0().ipv4(), server.eth0().ipv4(), delayMs);
    job.awaitLine("forwarding");
    return job;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A NACK that is not forwarded is a lost NACK.
  public static void main(String[] args) throws IOException {
    InetSocketAddress server = new InetSocketAddress(args[1], PORT);
    ScheduledExecutorService later = Executors.newSingleThreadScheduledExecutor();
    try (DatagramSocket socket = new DatagramSocket(new InetSocketAddress(args[0], PORT))) {
      socket.setSoTimeout(LIFE_MS);
      System.out.println("forwarding");
      while (true) {
        DatagramPacket nack = new DatagramPacket(new byte[2048], 2048);
        socket.receive(nack);
        nack.setSocketAddress(server);
        later.schedule(() -> send(socket, nack), Long.parseLong(args[2]), TimeUnit.MILLISECONDS);
      }
    } finally {
      later.shutdownNow();
    }
  }

  private static void send(DatagramSocket socket, DatagramPacket nack) {
    try {
      socket.send(nack);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
