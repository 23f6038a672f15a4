package org.evencast.bench.simdisk;

import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Set;
import org.evencast.bench.simdisk.DiskView.Call;

/** A descriptor of a simulated file or directory. */
final class OpenFile extends FileChannel {
  private final DiskView view;
  private final Path path;
  private final Inode inode;
  private final boolean synchronous;

  /** A daemon's descriptors end with it unclosed, so only outsiders count as writers. */
  private final boolean isWriter;

  private long position;

  OpenFile(DiskPath path, Inode inode, Set<? extends OpenOption> options) {
    this.view = path.view();
    this.path = path;
    this.inode = inode;
    synchronous = options.contains(SYNC);
    isWriter = options.contains(WRITE) && view.user().equals(DiskUser.OUTSIDER);
    inode.writers += isWriter ? 1 : 0;
  }

  @Override
  public int read(ByteBuffer into) throws IOException {
    int count = read(into, position);
    position += Math.max(0, count);
    return count;
  }

  @Override
  public int read(ByteBuffer into, long at) throws IOException {
    admit(Call.READ);
    return inode.content.read(into, at);
  }

  @Override
  public int write(ByteBuffer from) throws IOException {
    int count = write(from, position);
    position += count;
    return count;
  }

  @Override
  public int write(ByteBuffer from, long at) throws IOException {
    admit(Call.GROW);
    noteWrite();
    int count = inode.content.write(from, at);
    if (synchronous) {
      force(true);
    }
    return count;
  }

  @Override
  public FileChannel truncate(long size) throws IOException {
    admit(Call.CHANGE);
    noteWrite();
    inode.content.truncate(Math.toIntExact(size));
    position = Math.min(position, size);
    return this;
  }

  @Override
  public void force(boolean metadata) throws IOException {
    view.flush(inode, path);
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public FileChannel position(long wanted) {
    position = wanted;
    return this;
  }

  @Override
  public long size() throws IOException {
    admit(Call.LOOK);
    return inode.content.size();
  }

  /** A machine runs one daemon at a time, so a lock is always free. */
  @Override
  public FileLock tryLock(long start, long size, boolean shared) {
    return new FileLock(this, start, size, shared) {
      @Override
      public boolean isValid() {
        return isOpen();
      }

      @Override
      public void release() {}
    };
  }

  @Override
  public FileLock lock(long start, long size, boolean shared) {
    return tryLock(start, size, shared);
  }

  @Override
  protected void implCloseChannel() {
    inode.writers -= isWriter ? 1 : 0;
  }

  @Override
  public long read(ByteBuffer[] into, int offset, int length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long write(ByteBuffer[] from, int offset, int length) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long transferTo(long start, long count, WritableByteChannel target) {
    throw new UnsupportedOperationException();
  }

  @Override
  public long transferFrom(ReadableByteChannel source, long start, long count) {
    throw new UnsupportedOperationException();
  }

  @Override
  public MappedByteBuffer map(MapMode mode, long start, long size) {
    throw new UnsupportedOperationException();
  }

  private void admit(Call call) throws IOException {
    if (!isOpen()) {
      throw new ClosedChannelException();
    }
    view.admit(call, inode.volume, path);
  }

  private void noteWrite() {
    inode.writes++;
    inode.touch(view.disk().clock.instant());
    inode.volume.noteWritten(inode);
  }
}
