package org.evencast.common.net;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.util.UncheckedBooleanSupplier;

/**
 * The memory that all sockets of one loop read into. They take turns and keep nothing, so 200
 * sockets need no more than one.
 */
final class ReadBuffers {
  /** Holds the largest datagram, and so the largest run that GRO merges: nothing is cut short. */
  private static final int SLOT_BYTES = 65_536;

  private static final int SLOTS = 16;

  /** After this many datagrams from one socket, the other sockets and the alarms get their turn. */
  private static final int DATAGRAMS_PER_TURN = 128;

  private final Transport transport;
  private final byte[] datagram = new byte[SLOT_BYTES];

  /** Netty slices it for each datagram, and recycles those slices only for a pooled buffer. */
  private final ByteBuf slots;

  private int copied;

  ReadBuffers(Transport transport, ByteBufAllocator pool) {
    this.transport = transport;
    slots = pool.directBuffer(SLOTS * SLOT_BYTES, SLOTS * SLOT_BYTES);
  }

  /** The datagrams that were read since the last call. */
  int takeCount() {
    int count = copied;
    copied = 0;
    return count;
  }

  void release() {
    slots.release();
  }

  void configure(ChannelConfig config) {
    if (transport == Transport.EPOLL) {
      config.setOption(EpollChannelOption.MAX_DATAGRAM_PAYLOAD_SIZE, SLOT_BYTES);
      config.setOption(
          ChannelOption.RECVBUF_ALLOCATOR,
          new SharedSlots().maxMessagesPerRead(DATAGRAMS_PER_TURN));
    } else {
      // NIO reads a whole burst before it hands any of it over, so each needs a buffer of its own.
      config.setOption(
          ChannelOption.RECVBUF_ALLOCATOR,
          new FixedRecvByteBufAllocator(SLOT_BYTES).maxMessagesPerRead(SLOTS));
    }
  }

  /** Copies a datagram to the start of an array that the next call reuses. */
  byte[] copy(ByteBuf content) {
    copied++;
    content.getBytes(content.readerIndex(), datagram, 0, content.readableBytes());
    return datagram;
  }

  private final class SharedSlots extends DefaultMaxMessagesRecvByteBufAllocator {
    @Override
    public MaxMessageHandle newHandle() {
      return new MaxMessageHandle() {
        @Override
        public int guess() {
          return slots.capacity();
        }

        @Override
        public ByteBuf allocate(ByteBufAllocator unused) {
          return slots.clear().retain();
        }

        @Override
        public boolean continueReading(UncheckedBooleanSupplier unused) {
          // A slot left empty means that the socket is drained: save the call that would say so.
          return lastBytesRead() == attemptedBytesRead()
              && super.continueReading(UncheckedBooleanSupplier.TRUE_SUPPLIER);
        }
      };
    }
  }
}
