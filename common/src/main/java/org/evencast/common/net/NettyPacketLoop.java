package org.evencast.common.net;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.EventLoop;
import java.net.Inet6Address;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import org.evencast.common.files.Linux;
import org.evencast.common.host.HostClock;
import org.evencast.common.host.SystemClock;
import org.evencast.common.host.SystemWorker;
import org.evencast.common.host.Worker;
import org.evencast.common.threads.Supervisor;
import org.evencast.common.threads.Threads;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A loop on Netty's sockets. Its {@link Supervisor} notices if it stops turning. */
public final class NettyPacketLoop implements PacketLoop {
  private static final Logger LOG = LoggerFactory.getLogger(NettyPacketLoop.class);
  private static final int CLOSE_SECONDS = 5;
  private static final Duration WATCH_PAUSE = Duration.ofMillis(500);

  /** One arena that grows by a megabyte at a time; Netty's default has two for each core. */
  private static final ByteBufAllocator BUFFERS =
      new PooledByteBufAllocator(true, 0, 1, 8192, 7, 256, 64, false);

  private final Transport transport;
  private final AlarmedEventLoop loop;
  private final ReadBuffers readBuffers;
  private final RunBuffers runBuffers = new RunBuffers(BUFFERS);
  private final LinkWatcher links;
  private final Worker timer;

  /** Starts a loop on the preferred transport, in a thread of this name. */
  public NettyPacketLoop(String name) {
    this(name, Transport.preferred());
  }

  public NettyPacketLoop(String name, Transport transport) {
    this.transport = transport;
    readBuffers = new ReadBuffers(transport, BUFFERS);
    loop = new AlarmedEventLoop(name, transport, readBuffers::takeCount);
    loop.terminationFuture().addListener(ended -> readBuffers.release());
    loop.terminationFuture().addListener(ended -> runBuffers.release());
    links = new LinkWatcher(this);
    timer = new SystemWorker(Threads.forNetty(name + "-watch"), 1);
    timer.every(WATCH_PAUSE, this::watch);
  }

  public Transport transport() {
    return transport;
  }

  @Override
  public void outrankOthers() {
    if (Linux.available()) {
      execute(Linux::preferOverOthers);
    }
  }

  @Override
  public void gatherReads() {
    loop.gatherReads();
  }

  @Override
  public Alarm newAlarm(LongConsumer action) {
    Alarm alarm = new Alarm(action);
    loop.add(alarm);
    return alarm;
  }

  @Override
  public void execute(Runnable task) {
    try {
      loop.execute(() -> runGuarded(task));
    } catch (RejectedExecutionException e) {
      LOG.debug("A task came after the packet loop had closed");
    }
  }

  @Override
  public <T> T call(Supplier<T> task) {
    return inLoop() ? task.get() : loop.submit(task::get).syncUninterruptibly().getNow();
  }

  @Override
  public HostClock clock() {
    return SystemClock.INSTANCE;
  }

  @Override
  public MulticastSender openSender(
      GroupAddress group, SenderOptions options, DatagramHandler replies) {
    return new NettyMulticastSender(this, group, options, replies);
  }

  @Override
  public MulticastReceiver join(GroupAddress group, String interfaceName, DatagramHandler handler) {
    return new NettyMulticastReceiver(
        this, group, interfaceName, MulticastReceiver.DEFAULT_BUFFER_BYTES, handler);
  }

  @Override
  public UnicastSocket openUnicast(DatagramHandler handler) {
    return openUnicast(0, handler);
  }

  @Override
  public UnicastSocket openUnicast(int preferredPort, DatagramHandler handler) {
    return new NettyUnicastSocket(
        this, null, null, socket -> new InetSocketAddress(0), preferredPort, handler);
  }

  @Override
  public UnicastSocket openUnicast(InetSocketAddress local, DatagramHandler handler) {
    boolean ipv6 = local.getAddress() instanceof Inet6Address;
    return new NettyUnicastSocket(this, null, UdpSocket.family(ipv6), socket -> local, 0, handler);
  }

  @Override
  public UnicastSocket openUnicast(String interfaceName, boolean ipv6, DatagramHandler handler) {
    return new NettyUnicastSocket(
        this,
        interfaceName,
        UdpSocket.family(ipv6),
        socket -> new InetSocketAddress(socket.link().address(ipv6).orElseThrow(), 0),
        0,
        handler);
  }

  public boolean inLoop() {
    return loop.inEventLoop();
  }

  @Override
  public void close() {
    if (loop.isShuttingDown()) {
      return;
    }
    timer.close();
    execute(links::closeAll);
    var ended = loop.shutdownGracefully(0, CLOSE_SECONDS, TimeUnit.SECONDS);
    if (!inLoop()) {
      ended.awaitUninterruptibly(CLOSE_SECONDS, TimeUnit.SECONDS);
    }
  }

  EventLoop eventLoop() {
    return loop;
  }

  ByteBufAllocator buffers() {
    return BUFFERS;
  }

  ReadBuffers readBuffers() {
    return readBuffers;
  }

  RunBuffers runBuffers() {
    return runBuffers;
  }

  LinkWatcher links() {
    return links;
  }

  /** On a thread that touches no disk, and that a stuck loop does not hold up. */
  private void watch() {
    Supervisor.current().review();
    links.poll();
  }

  private static void runGuarded(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      Supervisor.raise(e);
    }
  }
}
