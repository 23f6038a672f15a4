package org.evencast.server.orders;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import org.evencast.common.zstd.BadFrameException;
import org.evencast.common.zstd.FrameReader;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ContentStore;
import org.evencast.wire.BundleIndex;

/** Makes a bundle of some of a stored bundle's files. They keep their queue times. */
final class BundleCutter {
  private BundleCutter() {}

  /** The result is not compressed, and {@linkplain SealedObject#liesInRow holds its content}. */
  static SealedObject cut(
      ContentStore contents, SealedObject bundle, Predicate<BundleIndex.Entry> kept)
      throws IOException {
    byte[] whole = read(contents, bundle);
    List<BundleIndex.Entry> all = bundle.entries();
    List<BundleIndex.Entry> chosen = all.stream().filter(kept).toList();

    ByteArrayOutputStream part = new ByteArrayOutputStream();
    part.writeBytes(new BundleIndex(chosen).encode());
    int offset = whole.length - (int) new BundleIndex(all).bodyBytes();
    for (BundleIndex.Entry file : all) {
      if (kept.test(file)) {
        part.write(whole, offset, (int) file.bodyBytes());
      }
      offset += (int) file.bodyBytes();
    }

    SealedObject cut = SealedObject.inRow(bundle.id(), part.toByteArray(), chosen.size());
    return bundle.isResent() ? cut.resentAs(bundle.id()) : cut;
  }

  /** The new bundle gets a hash of its own, which must not vouch for damaged bytes. */
  private static byte[] read(ContentStore contents, SealedObject bundle) throws IOException {
    byte[] bytes = new byte[(int) bundle.size()];
    contents.content(bundle).read(0, bytes, bytes.length);
    try {
      byte[] whole =
          bundle.isCompressed() ? FrameReader.expand(bytes, (int) bundle.expandedSize()) : bytes;
      if (SealedObject.inRow(0, whole, bundle.files()).hash().equals(bundle.hash())) {
        return whole;
      }
    } catch (BadFrameException e) {
      throw new IOException("stored bundle " + bundle.id() + " is damaged: " + e.getMessage(), e);
    }
    throw new IOException("stored bundle " + bundle.id() + " does not match its hash");
  }
}
