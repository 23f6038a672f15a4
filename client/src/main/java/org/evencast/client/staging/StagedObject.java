package org.evencast.client.staging;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.evencast.client.core.Block;
import org.evencast.common.files.Disk;
import org.evencast.common.files.ResourceShortage;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Layout;
import org.evencast.wire.Sha256;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of one object on disk. One thread uses it at a time, except for {@link #hashWritten}.
 *
 * <p>Every symbol has one place: source in the data file, parity in a sparse file beside it. So a
 * write can be repeated, and an old checkpoint stays true. A block is hashed only once it is whole,
 * and is never written from then on.
 */
public final class StagedObject {
  /** Starting the write-back this often shortens the last flush, and the flushes of other files. */
  private static final int WRITE_BACK_BYTES = 4 << 20;

  /** Blocks that came early are read back to be hashed. A write reads at most this many. */
  private static final int READ_BACK_BLOCKS = 8;

  private static final ThreadLocal<byte[]> READ_BUFFER =
      ThreadLocal.withInitial(() -> new byte[256 << 10]);

  private final Path data;
  private final Path parity;
  private final Layout layout;
  private final boolean writeBack;
  private final Ranges blocks = new Ranges();
  private final Map<Integer, BitSet> parked = new HashMap<>();
  private final RunningHash hash = new RunningHash();
  private @Nullable FileChannel dataChannel;
  private @Nullable FileChannel parityChannel;
  private boolean hasParity;
  private int hashedBlocks;
  private long unflushedBytes;

  /**
   * Opens the data file, or creates it.
   *
   * @param writeBack whether the object will be flushed in the end
   */
  public StagedObject(Path area, ObjectKey key, Layout layout, boolean writeBack)
      throws IOException {
    data = area.resolve(key.dataName());
    parity = area.resolve(key.parityName());
    this.layout = layout;
    this.writeBack = writeBack;
    dataChannel = open(data, CREATE, READ, WRITE);
  }

  /** Takes over what an earlier run stored. */
  public void resume(Ranges whole, Map<Integer, BitSet> symbols) {
    blocks.addAll(whole);
    parked.putAll(copyOf(symbols));
    adoptParityFile();
  }

  /** An earlier attempt may have left a parity file, which is then to be deleted in the end. */
  public void adoptParityFile() {
    hasParity = true;
  }

  public Path path() {
    return data;
  }

  /** The files that hold what is stored. */
  public List<Path> files() {
    return hasParity && Files.exists(parity) ? List.of(data, parity) : List.of(data);
  }

  /** A copy of the set of blocks that are written whole. */
  public Ranges blocks() {
    return blocks.copy();
  }

  /** For each other block, a copy of the ids of its stored symbols. */
  public Map<Integer, BitSet> parked() {
    return copyOf(parked);
  }

  /** Decodes and writes a block that has enough symbols, and parks any other. */
  public void write(Block block) throws IOException {
    if (blocks.contains(block.index())) {
      return;
    }
    if (block.isDecodable()) {
      block.decode((symbol, target, offset) -> readParked(block.index(), symbol, target, offset));
      writeWhole(block.index(), block.source());
    } else {
      park(block);
    }
  }

  /** Writes a block whose bytes are at the start of the array, unless it is whole already. */
  public void writeWhole(int block, byte[] bytes) throws IOException {
    if (blocks.contains(block)) {
      return;
    }
    int length = layout.blockBytes(block);
    writeFully(data(), ByteBuffer.wrap(bytes, 0, length), layout.blockOffset(block));
    blocks.add(block);
    parked.remove(block);
    if (block == hashedBlocks) {
      hash.addLater(bytes, length);
      hashedBlocks++;
    }
    hashUpTo((int) Math.min(blocks.nextAbsent(hashedBlocks), hashedBlocks + READ_BACK_BLOCKS));
    unflushedBytes += length;
    if (writeBack && unflushedBytes >= WRITE_BACK_BYTES) {
      unflushedBytes = 0;
      Disk.of(data).startWriteBack(data, 0, layout.size());
    }
  }

  /**
   * Must follow each write, before its bytes are used for anything else. It may run beside the next
   * write, so that one object can use two cores.
   */
  public void hashWritten() {
    hash.catchUp();
  }

  /** Ends the writing, and returns the hash of the data file, which is all that then remains. */
  public Sha256 seal() throws IOException {
    hashUpTo(layout.blocks());
    boolean intact = blocks.covers(0, layout.blocks()) && data().size() == layout.size();
    closeFiles();
    if (hasParity) {
      StagingAreas.delete(parity);
    }
    if (!intact) {
      throw new IOException("the staged file was changed by another program");
    }
    return hash.finish();
  }

  /** Gives up the descriptors. The next write opens them again. */
  public void closeFiles() throws IOException {
    try (FileChannel first = dataChannel;
        FileChannel second = parityChannel) {
      dataChannel = null;
      parityChannel = null;
    }
  }

  private void park(Block block) throws IOException {
    BitSet held = block.held();
    int segment = layout.segmentSize();
    int index = block.index();
    for (int from = held.nextSetBit(0); from >= 0; ) {
      int to = from + 1;
      if (from < block.length()) {
        to = Math.min(held.nextClearBit(from), block.length());
        int length = Math.min(to * segment, layout.blockBytes(index)) - from * segment;
        writeFully(
            data(), ByteBuffer.wrap(block.source(), from * segment, length), place(index, from));
      } else {
        ByteBuffer symbol = ByteBuffer.wrap(block.parity(), block.parityOffset(from), segment);
        writeFully(parity(), symbol, place(index, from));
      }
      from = held.nextSetBit(to);
    }
    parked.computeIfAbsent(index, unused -> new BitSet()).or(held);
  }

  private void readParked(int block, int symbol, byte[] target, int offset) throws IOException {
    FileChannel file = symbol < layout.blockLength(block) ? data() : parity();
    read(file, target, offset, layout.segmentSize(), place(block, symbol));
  }

  /** Where a symbol starts in its file. */
  private long place(int block, int symbol) {
    int length = layout.blockLength(block);
    return symbol < length
        ? layout.blockOffset(block) + (long) symbol * layout.segmentSize()
        : ((long) block * layout.maxParity() + symbol - length) * layout.segmentSize();
  }

  private void hashUpTo(int endBlock) throws IOException {
    if (endBlock <= hashedBlocks) {
      return;
    }
    byte[] buffer = READ_BUFFER.get();
    long end = Math.min(layout.size(), layout.blockOffset(endBlock));
    for (long at = layout.blockOffset(hashedBlocks); at < end; at += buffer.length) {
      int length = (int) Math.min(buffer.length, end - at);
      read(data(), buffer, 0, length, at);
      hash.add(buffer, length);
    }
    hashedBlocks = endBlock;
  }

  private FileChannel data() throws IOException {
    if (dataChannel == null) {
      dataChannel = open(data, READ, WRITE);
    }
    return dataChannel;
  }

  private FileChannel parity() throws IOException {
    if (parityChannel == null) {
      hasParity = true;
      parityChannel = open(parity, CREATE, READ, WRITE);
    }
    return parityChannel;
  }

  private static FileChannel open(Path file, OpenOption... options) throws IOException {
    return ResourceShortage.outlast(() -> FileChannel.open(file, options));
  }

  /** Reads, with zeros for what lies past the file's end. */
  private static void read(FileChannel file, byte[] target, int offset, int length, long position)
      throws IOException {
    ByteBuffer buffer = ByteBuffer.wrap(target, offset, length);
    while (buffer.hasRemaining()) {
      if (file.read(buffer, position + buffer.position() - offset) < 0) {
        Arrays.fill(target, buffer.position(), offset + length, (byte) 0);
        return;
      }
    }
  }

  private static void writeFully(FileChannel file, ByteBuffer bytes, long position)
      throws IOException {
    for (long at = position; bytes.hasRemaining(); ) {
      at += file.write(bytes, at);
    }
  }

  private static Map<Integer, BitSet> copyOf(Map<Integer, BitSet> symbols) {
    Map<Integer, BitSet> copy = new HashMap<>();
    symbols.forEach((block, ids) -> copy.put(block, (BitSet) ids.clone()));
    return copy;
  }
}
