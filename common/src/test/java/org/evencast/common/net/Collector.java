package org.evencast.common.net;

import static org.awaitility.Awaitility.await;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps what a socket receives. */
final class Collector implements DatagramHandler {
  final List<byte[]> datagrams = new CopyOnWriteArrayList<>();
  volatile InetSocketAddress lastSender;
  private volatile int completed;

  static void waitUntil(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofSeconds(30)).until(condition);
  }

  @Override
  public void onDatagram(byte[] data, int offset, int length, InetSocketAddress from, long nowNs) {
    lastSender = from;
    datagrams.add(Arrays.copyOfRange(data, offset, offset + length));
  }

  @Override
  public void onReadComplete() {
    completed = datagrams.size();
  }

  List<byte[]> waitFor(int count) {
    waitUntil(() -> completed >= count);
    return datagrams;
  }
}
