package org.evencast.probe.capture;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** Reads a pcap or pcapng file of either byte order, in constant memory. */
public final class CaptureReader {
  /**
   * What a file held besides its datagrams.
   *
   * @param otherFrames frames that were not UDP
   * @param resolutionNs the coarsest unit of its timestamps
   * @param cutShort whether it ends inside a record, as when the capture was killed
   */
  public record Summary(long datagrams, long otherFrames, long resolutionNs, boolean cutShort) {}

  private record Interface(int linkType, long ticksPerSecond) {
    long nanos(long ticks) {
      return ticks / ticksPerSecond * 1_000_000_000
          + Math.round(ticks % ticksPerSecond * (1e9 / ticksPerSecond));
    }
  }

  private static final int PCAP_MICROS = 0xA1B2C3D4;
  private static final int PCAP_NANOS = 0xA1B23C4D;
  private static final int SECTION_BLOCK = 0x0A0D0D0A;
  private static final int BYTE_ORDER_MAGIC = 0x1A2B3C4D;
  private static final int INTERFACE_BLOCK = 1;
  private static final int PACKET_BLOCK = 6;
  private static final int RESOLUTION_OPTION = 9;
  private static final int MAX_RECORD = 1 << 20; // Four times tcpdump's largest frame.
  private static final int MAX_INTERFACES = 10_000;

  /** In the year 2242, shortly before nanoseconds since 1970 outgrow a long. */
  private static final long MAX_SECONDS = 1L << 33;

  private final InputStream in;
  private final Consumer<Datagram> listener;
  private final ByteBuffer buffer = ByteBuffer.allocate(MAX_RECORD);
  private final List<Interface> interfaces = new ArrayList<>();
  private long datagrams;
  private long otherFrames;
  private long resolutionNs = 1;

  private CaptureReader(InputStream in, Consumer<Datagram> listener) {
    this.in = in;
    this.listener = listener;
  }

  /** Gives each UDP datagram to the listener, in the file's order. */
  public static Summary read(Path file, Consumer<Datagram> listener) throws IOException {
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file), 1 << 16)) {
      try {
        return new CaptureReader(in, listener).readAll();
      } catch (IOException e) {
        throw new IOException(file + ": " + e.getMessage(), e);
      } catch (IndexOutOfBoundsException e) {
        throw new IOException(file + ": a record is damaged", e);
      }
    }
  }

  private Summary readAll() throws IOException {
    in.mark(4);
    byte[] start = in.readNBytes(4);
    in.reset();
    int magic = start.length == 4 ? ByteBuffer.wrap(start).getInt() : 0;
    boolean cutShort = false;
    try {
      if (magic == SECTION_BLOCK) {
        readPcapng();
      } else if (isPcap(magic) || isPcap(Integer.reverseBytes(magic))) {
        buffer.order(isPcap(magic) ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        readPcap();
      } else {
        throw new IOException("not a pcap or pcapng file (unpack it first if it is compressed)");
      }
    } catch (EOFException e) {
      cutShort = true;
    }
    return new Summary(datagrams, otherFrames, resolutionNs, cutShort);
  }

  private static boolean isPcap(int magic) {
    return magic == PCAP_MICROS || magic == PCAP_NANOS;
  }

  private void readPcap() throws IOException {
    fill(0, 24);
    long ticksPerSecond = buffer.getInt(0) == PCAP_NANOS ? 1_000_000_000 : 1_000_000;
    Interface link = new Interface(buffer.getInt(20) & 0xFFFF, ticksPerSecond);
    while (hasMore()) {
      fill(0, 16);
      fill(16, buffer.getInt(8));
      deliver(link, unsigned(0) * ticksPerSecond + unsigned(4), 16, buffer.getInt(8));
    }
  }

  private void readPcapng() throws IOException {
    while (hasMore()) {
      fill(0, 12);
      int type = buffer.getInt(0);
      if (type == SECTION_BLOCK) {
        boolean big = buffer.order(ByteOrder.BIG_ENDIAN).getInt(8) == BYTE_ORDER_MAGIC;
        buffer.order(big ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
        interfaces.clear();
      }
      fill(12, buffer.getInt(4) - 12);
      if (type == INTERFACE_BLOCK) {
        if (interfaces.size() == MAX_INTERFACES) {
          throw new IOException("more than " + MAX_INTERFACES + " interfaces");
        }
        interfaces.add(new Interface(buffer.getChar(8), ticksPerSecond()));
      } else if (type == PACKET_BLOCK) {
        long ticks = (unsigned(12) << 32) | unsigned(16);
        deliver(interfaces.get(buffer.getInt(8)), ticks, 28, buffer.getInt(20));
      }
    }
  }

  /** From the options of the interface block in the buffer. */
  private long ticksPerSecond() throws IOException {
    for (int at = 16; at + 8 < buffer.limit(); at += 4 + ((buffer.getChar(at + 2) + 3) & ~3)) {
      if (buffer.getChar(at) == RESOLUTION_OPTION) {
        byte exponent = buffer.get(at + 4);
        double ticks = Math.pow(exponent < 0 ? 2 : 10, exponent & 0x7F);
        if (ticks > 1e18) {
          throw new IOException("an interface's timestamp unit is damaged");
        }
        return (long) ticks;
      }
    }
    return 1_000_000;
  }

  private void deliver(Interface link, long ticks, int at, int length) throws IOException {
    if (ticks < 0 || ticks / link.ticksPerSecond() > MAX_SECONDS) {
      throw new IOException("a packet's timestamp is damaged");
    }
    resolutionNs = Math.max(resolutionNs, link.nanos(1));
    Datagram datagram =
        FrameParser.decode(link.linkType(), link.nanos(ticks), buffer.slice(at, length));
    if (datagram == null) {
      otherFrames++;
    } else {
      datagrams++;
      listener.accept(datagram);
    }
  }

  private boolean hasMore() throws IOException {
    in.mark(1);
    boolean more = in.read() >= 0;
    in.reset();
    return more;
  }

  private void fill(int at, int length) throws IOException {
    if (length < 0 || length > MAX_RECORD - at) {
      throw new IOException("a record is damaged, or longer than " + MAX_RECORD + " bytes");
    }
    if (in.readNBytes(buffer.array(), at, length) < length) {
      throw new EOFException();
    }
    buffer.limit(at + length);
  }

  private long unsigned(int at) {
    return Integer.toUnsignedLong(buffer.getInt(at));
  }
}
