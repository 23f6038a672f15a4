package org.evencast.bench.simhost;

import java.net.InetSocketAddress;
import java.util.Optional;
import org.evencast.common.net.DatagramHandler;
import org.evencast.common.net.MulticastReceiver;
import org.evencast.common.net.MulticastSender;
import org.evencast.common.net.UnicastSocket;

/** A UDP socket of any kind. One that has joined a group is bound to the group's address. */
final class SimSocket implements MulticastSender, MulticastReceiver, UnicastSocket {
  /** About what a receive buffer holds while its process is paused. */
  private static final int MOST_WAITING = 2000;

  final InetSocketAddress local;
  final Machine machine;

  private final SimLoop loop;
  private final InetSocketAddress group;
  private final DatagramHandler handler;
  private int waiting;
  private long drops;
  private boolean closed;

  SimSocket(
      SimLoop loop, InetSocketAddress local, InetSocketAddress group, DatagramHandler handler) {
    this.loop = loop;
    this.local = local;
    this.group = group;
    this.handler = handler;
    machine = loop.process.machine;
  }

  boolean isOpen() {
    return !closed && loop.process.isAlive();
  }

  void receive(byte[] datagram, InetSocketAddress from) {
    if (waiting == MOST_WAITING) {
      drops++;
      return;
    }
    waiting++;
    loop.execute(
        () -> {
          waiting--;
          if (!closed) {
            handler.onDatagram(datagram, 0, datagram.length, from, loop.clock().nanos());
            handler.onReadComplete();
          }
        });
  }

  @Override
  public void send(byte[] packet, int length) {
    send(group, packet, length);
  }

  @Override
  public void sendTo(InetSocketAddress to, byte[] packet, int length) {
    send(to, packet, length);
  }

  @Override
  public void send(InetSocketAddress to, byte[] packet, int length) {
    if (isOpen()) {
      machine.world.network.carry(this, to, packet, length);
    }
  }

  @Override
  public boolean isWritable() {
    return true;
  }

  @Override
  public void whenWritable(Runnable action) {}

  @Override
  public void skip() {}

  @Override
  public void flush() {}

  @Override
  public void rejoin() {}

  @Override
  public long sendErrors() {
    return 0;
  }

  @Override
  public Optional<String> lastSendError() {
    return Optional.empty();
  }

  @Override
  public long kernelDrops() {
    return drops;
  }

  @Override
  public Optional<String> problem() {
    return Optional.empty();
  }

  @Override
  public Optional<InetSocketAddress> localAddress() {
    return Optional.of(local);
  }

  @Override
  public void close() {
    closed = true;
  }
}
