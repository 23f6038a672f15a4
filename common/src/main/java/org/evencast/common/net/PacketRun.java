package org.evencast.common.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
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

  private final InetSocketAddress to;
  private final int packetBytes;
  private final ByteBuf bytes;

  /** Starts a batch with its first packet. */
  PacketRun(ByteBufAllocator buffers, InetSocketAddress to, byte[] packet, int length) {
    this.to = to;
    packetBytes = length;
    int capacity = length * Math.max(1, Math.min(MAX_PACKETS, MAX_BYTES / length));
    bytes = buffers.directBuffer(capacity, capacity).writeBytes(packet, 0, length);
  }

  /** Whether a segmented write failed for being one, so that its packets may yet go singly. */
  static boolean isRefusal(@Nullable Throwable failure) {
    return failure instanceof Errors.NativeIoException e
        && REFUSALS.contains(Math.abs(e.expectedErr()));
  }

  /** Adds a packet, if it can be part of this run. */
  boolean tryAdd(InetSocketAddress to, byte[] packet, int length) {
    boolean ended = bytes.writerIndex() % packetBytes != 0;
    if (ended || length > packetBytes || !bytes.isWritable(length) || !to.equals(this.to)) {
      return false;
    }
    bytes.writeBytes(packet, 0, length);
    return true;
  }

  int packets() {
    return (bytes.writerIndex() + packetBytes - 1) / packetBytes;
  }

  /** The whole run as one message, which holds a reference of its own to the bytes. */
  DatagramPacket segmented() {
    return new SegmentedDatagramPacket(bytes.retain(), packetBytes, to);
  }

  /** One packet of the run as a message, which holds a reference of its own to the bytes. */
  DatagramPacket packet(int index) {
    int start = index * packetBytes;
    return new DatagramPacket(
        bytes.retainedSlice(start, Math.min(packetBytes, bytes.writerIndex() - start)), to);
  }

  void release() {
    bytes.release();
  }
}
