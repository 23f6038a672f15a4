package org.evencast.server.queue;

import java.net.URI;
import java.security.MessageDigest;
import java.util.List;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Sha256;
import org.evencast.wire.WireException;
import org.evencast.wire.WireReader;
import org.jspecify.annotations.Nullable;

/**
 * An object whose content is fixed: one file, or a bundle.
 *
 * @param id its place in the store and among the versions of a name; as a rule, also its queue time
 * @param name empty for a bundle
 * @param size the bytes that are stored and sent
 * @param hash of the file or bundle itself, before any compression
 * @param index the head of a bundle; null for a file
 * @param source where a file lies that is sent in place; null for one in the store
 * @param expandedSize if it is compressed, the size of the file or bundle itself; else 0
 */
@SuppressWarnings("ArrayRecordComponent") // Stored as it is, and never compared.
public record SealedObject(
    long id,
    String name,
    long size,
    Sha256 hash,
    long modifiedNs,
    int files,
    byte @Nullable [] index,
    @Nullable URI source,
    long expandedSize) {

  /**
   * What each object is charged on top of its size, so that limits in bytes bound the count too.
   */
  public static final int DISK_OVERHEAD = 4096;

  /** An object that is not compressed. */
  public SealedObject(
      long id,
      String name,
      long size,
      Sha256 hash,
      long modifiedNs,
      int files,
      byte @Nullable [] index,
      @Nullable URI source) {
    this(id, name, size, hash, modifiedNs, files, index, source, 0);
  }

  public static SealedObject bundle(long id, byte[] content, int length, int files, byte[] index) {
    MessageDigest digest = Sha256.newDigest();
    digest.update(content, 0, length);
    return new SealedObject(id, "", length, Sha256.of(digest.digest()), 0, files, index, null);
  }

  /** The same file or bundle, as a zstd frame of so many bytes in the store. */
  public SealedObject compressedTo(long frameBytes) {
    return new SealedObject(id, name, frameBytes, hash, modifiedNs, files, index, null, size);
  }

  public boolean isCompressed() {
    return expandedSize > 0;
  }

  /** The size of the file or bundle itself, which is the one that users see. */
  public long originalSize() {
    return isCompressed() ? expandedSize : size;
  }

  /** Its files, in the order of their numbers. */
  public List<BundleIndex.Entry> entries() {
    if (index == null) {
      return List.of(new BundleIndex.Entry(name, originalSize(), modifiedNs, id, false));
    }
    try {
      return BundleIndex.read(new WireReader(index)).entries();
    } catch (WireException e) {
      throw new IllegalStateException("the stored index of bundle " + id + " is damaged", e);
    }
  }
}
