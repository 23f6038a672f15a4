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
 * @param id its place in the store; as a rule, also its queue time and its {@link #version}
 * @param name empty for a bundle
 * @param size the bytes that are stored and sent
 * @param hash of the file or bundle itself, before any compression
 * @param index the head of a bundle, or all of one that has no copy in the store; null for a file
 * @param source where a file lies that is sent in place; null for one in the store
 * @param expandedSize if it is compressed, the size of the file or bundle itself; else 0
 * @param firstId if it is resent, the id under which its content was first queued; else 0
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
    long expandedSize,
    long firstId) {

  /**
   * What each object is charged on top of its size, so that limits in bytes bound the count too.
   */
  public static final int DISK_OVERHEAD = 4096;

  /** An object that is queued for the first time. */
  public SealedObject(
      long id,
      String name,
      long size,
      Sha256 hash,
      long modifiedNs,
      int files,
      byte @Nullable [] index,
      @Nullable URI source,
      long expandedSize) {
    this(id, name, size, hash, modifiedNs, files, index, source, expandedSize, 0);
  }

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

  /** A bundle that its row holds whole. */
  public static SealedObject inRow(long id, byte[] content, int files) {
    return bundle(id, content, content.length, files, content);
  }

  /** A bundle of files that are not sent, and so have no bytes. */
  public static SealedObject ofNames(long id, List<BundleIndex.Entry> names) {
    return inRow(id, new BundleIndex(names).encode(), names.size());
  }

  /** The same content under another id. It keeps its place among the versions of its names. */
  public SealedObject resentAs(long newId) {
    return new SealedObject(
        newId, name, size, hash, modifiedNs, files, index, null, expandedSize, version());
  }

  /** The same bundle, with its content in the store and not in its row. */
  public SealedObject withIndexOnly() {
    byte[] head = new BundleIndex(entries()).encode();
    return new SealedObject(
        id, name, size, hash, modifiedNs, files, head, source, expandedSize, firstId);
  }

  public boolean isResent() {
    return firstId != 0;
  }

  /** Of two files with the same name, stations keep the one for which this is higher. */
  public long version() {
    return isResent() ? firstId : id;
  }

  /** Whether {@link #index} is all of its content. */
  public boolean liesInRow() {
    return index != null && !isCompressed() && index.length == size;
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
      return List.of(new BundleIndex.Entry(name, originalSize(), modifiedNs, version(), false));
    }
    try {
      return BundleIndex.read(new WireReader(index)).entries();
    } catch (WireException e) {
      throw new IllegalStateException("the stored index of bundle " + id + " is damaged", e);
    }
  }
}
