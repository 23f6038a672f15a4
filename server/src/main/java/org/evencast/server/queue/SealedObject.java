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
 * @param index the head of a bundle; null for a file
 * @param source where a file lies that is sent in place; null for one in the store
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
    @Nullable URI source) {

  /**
   * What each object is charged on top of its size, so that limits in bytes bound the count too.
   */
  public static final int DISK_OVERHEAD = 4096;

  public static SealedObject bundle(long id, byte[] content, int length, int files, byte[] index) {
    MessageDigest digest = Sha256.newDigest();
    digest.update(content, 0, length);
    return new SealedObject(id, "", length, Sha256.of(digest.digest()), 0, files, index, null);
  }

  /** Its files, in the order of their numbers. */
  public List<BundleIndex.Entry> entries() {
    if (index == null) {
      return List.of(new BundleIndex.Entry(name, size, modifiedNs, id, false));
    }
    try {
      return BundleIndex.read(new WireReader(index)).entries();
    } catch (WireException e) {
      throw new IllegalStateException("the stored index of bundle " + id + " is damaged", e);
    }
  }
}
