package org.evencast.common.zstd;

import com.github.luben.zstd.EndDirective;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.WritableByteChannel;

/** Compresses what is written to it into one frame. Closing it leaves the target open. */
public final class FrameWriter implements WritableByteChannel {
  /** zstd's default. It outruns a gigabit link on one core, and its window is 2 MiB. */
  private static final int LEVEL = 3;

  private static final int BUFFER_BYTES = 128 << 10;

  private final WritableByteChannel target;
  private final ZstdCompressCtx context;
  private final ByteBuffer compressed;
  private long frameBytes;
  private boolean open = true;

  /** Begins a frame for exactly {@code size} bytes. Any other number fails. */
  public FrameWriter(WritableByteChannel target, long size) throws IOException {
    ZstdLibrary.require();
    this.target = target;
    compressed = ByteBuffer.allocate((int) Math.min(BUFFER_BYTES, Zstd.compressBound(size)));
    context = new ZstdCompressCtx().setLevel(LEVEL);
    context.setPledgedSrcSize(size);
  }

  /** The size of the frame that these bytes would make. */
  public static int sizeOf(byte[] content) throws IOException {
    ZstdLibrary.require();
    return Zstd.compress(content, LEVEL).length;
  }

  @Override
  public int write(ByteBuffer content) throws IOException {
    int length = content.remaining();
    while (content.hasRemaining()) {
      compress(content, EndDirective.CONTINUE);
    }
    return length;
  }

  /** Ends the frame, and returns its size. */
  public long finish() throws IOException {
    ByteBuffer nothing = ByteBuffer.allocate(0);
    boolean ended = false;
    while (!ended) {
      ended = compress(nothing, EndDirective.END);
    }
    return frameBytes;
  }

  /** Returns whether zstd has nothing left to put out. */
  private boolean compress(ByteBuffer content, EndDirective directive) throws IOException {
    boolean drained;
    try {
      drained = context.compressByteBufferStream(compressed.clear(), content, directive);
    } catch (ZstdException e) {
      throw new IOException("zstd: " + e.getMessage(), e);
    }
    frameBytes += compressed.flip().remaining();
    while (compressed.hasRemaining()) {
      target.write(compressed);
    }
    return drained;
  }

  @Override
  public boolean isOpen() {
    return open;
  }

  @Override
  public void close() {
    open = false;
    context.close();
  }
}
