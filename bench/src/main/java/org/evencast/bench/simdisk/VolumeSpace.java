package org.evencast.bench.simdisk;

import java.nio.file.FileStore;
import java.nio.file.attribute.FileAttributeView;
import java.nio.file.attribute.FileStoreAttributeView;
import org.jspecify.annotations.Nullable;

/** What df says of a volume, which is either roomy or full. */
final class VolumeSpace extends FileStore {
  private static final long BYTES = 100_000_000_000L;

  private final DiskView view;
  private final Volume volume;

  VolumeSpace(DiskView view, Volume volume) {
    this.view = view;
    this.volume = volume;
  }

  @Override
  public long getTotalSpace() {
    return BYTES;
  }

  @Override
  public long getUsableSpace() {
    return volume.has(Volume.Trouble.FULL, view.user().nowNs()) ? 0 : BYTES / 2;
  }

  @Override
  public long getUnallocatedSpace() {
    return getUsableSpace();
  }

  @Override
  public String name() {
    return "volume " + volume.device;
  }

  @Override
  public String type() {
    return "simulated";
  }

  @Override
  public boolean isReadOnly() {
    return false;
  }

  @Override
  public boolean supportsFileAttributeView(Class<? extends FileAttributeView> type) {
    return false;
  }

  @Override
  public boolean supportsFileAttributeView(String name) {
    return false;
  }

  @Override
  public <V extends FileStoreAttributeView> @Nullable V getFileStoreAttributeView(Class<V> type) {
    return null;
  }

  @Override
  public Object getAttribute(String attribute) {
    throw new UnsupportedOperationException();
  }
}
