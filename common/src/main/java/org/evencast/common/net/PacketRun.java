package org.evencast.common.net;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.unix.Errors;
import io.netty.channel.unix.SegmentedDatagramPacket;
import java.net.InetSocketAddress;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A run of packets for one address that UDP_SEGMENT can carry: all but the last of one size. */
final class PacketRun {
  private static final int MAX_PACKETS = 64;

  /** What one IP packet can carry, under the larger header of IPv6. */
  private static final int MAX_BYTES = 65_535 - 40 - 8;

  /** EIO, EINVAL and EMSGSIZE: how routes and drivers refuse a segmented write. */
  private static final Set<Integer> REFUSALS = Set.of(5, 22, 90);

  /** What a socket is told of its runs. */
  interface Outcome {
    /** The kernel has taken so many packets, or has refused them for this reason. */
    void written(int packets, @Nullable Throwable failure);

    /** The route takes no segmented write, so the run's packets now go singly. */
    void offloadRefused(Throwable reason);
  }

  private final InetSocketAddress to;
  private final int packetBytes;
  private final ByteBuf bytes;
  private int packets = 1;

  /** Starts a run with its first packet. */
  PacketRun(RunBuffers buffers, InetSocketAddress to, byte[] packet, int length) {
    this.to = to;
    packetBytes = length;
    bytes = buffers.take().writeBytes(packet, 0, length);
  }

  /** Adds a packet, if it can be part of this run. */
  boolean tryAdd(InetSocketAddress to, byte[] packet, int length) {
    boolean ended = bytes.writerIndex() != packets * packetBytes;
    boolean full = packets == MAX_PACKETS || bytes.writerIndex() + length > MAX_BYTES;
    if (ended || full || length > packetBytes || !to.equals(this.to)) {
      return false;
    }
    bytes.writeBytes(packet, 0, length);
    packets++;
    return true;
  }

  int packets() {
    return packets;
  }

  /** Writes the run to a channel, which the caller flushes, and lets go of the bytes. */
  void writeTo(DatagramChannel channel, boolean offload, Outcome outcome) {
    if (!offload || packets() == 1) {
      writeSingly(channel, outcome);
      return;
    }
    ChannelFutureListener done =
        write -> {
          Throwable failure = write.cause();
          if (failure instanceof Errors.NativeIoException e
              && REFUSALS.contains(Math.abs(e.expectedErr()))) {
            outcome.offloadRefused(e);
            writeSingly(channel, outcome);
            channel.flush();
          } else {
            outcome.written(packets(), failure);
            release();
          }
        };
    channel.write(new SegmentedDatagramPacket(bytes.retain(), packetBytes, to)).addListener(done);
  }

  void release() {
    bytes.release();
  }

  private void writeSingly(DatagramChannel channel, Outcome outcome) {
    ChannelFutureListener done = write -> outcome.written(1, write.cause());
    for (int start = 0; start < bytes.writerIndex(); start += packetBytes) {
      ByteBuf packet =
          bytes.retainedSlice(start, Math.min(packetBytes, bytes.writerIndex() - start));
      channel.write(new DatagramPacket(packet, to)).addListener(done);
    }
    release();
  }
}
