package org.evencast.server.intake;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.LocalStore;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/**
 * Finds the bundles and compressed files that an earlier run or attempt wrote and did not queue.
 * Their originals may be gone, so it also tells the store which files they hold, and a second copy
 * of one is still known as a duplicate. Thread-safe.
 */
record FinishedObjects(LocalStore store) {
  /** Returns null if the store has neither under this id. */
  @Nullable SealedObject reread(long id) throws IOException {
    ContentDirectory contents = store.contents();
    SealedObject object;
    if (Files.exists(contents.bundle(id))) {
      object = bundle(id, read(contents.bundle(id)));
    } else if (Files.exists(contents.compressed(id))) {
      object = CompressedFile.reread(contents.compressed(id), id, content -> bundle(id, content));
    } else {
      return null;
    }
    store.unrecorded().name(id, object.entries().stream().map(BundleIndex.Entry::name).toList());
    return object;
  }

  private static byte[] read(Path bundle) throws IOException {
    if (Files.size(bundle) > BundleIndex.MAX_BYTES) {
      throw new IOException("it is too large to be a bundle; move it away");
    }
    return Files.readAllBytes(bundle);
  }

  /** Describes a bundle, and keeps the hashes of its files. */
  private SealedObject bundle(long id, byte[] content) throws IOException {
    try {
      BundleIndex index = BundleIndex.decode(content, content.length);
      int headBytes = content.length - (int) index.bodyBytes();
      store.unrecorded().keepHashes(id, Bundler.hashes(index.entries(), content, headBytes));
      return SealedObject.bundle(
          id, content, content.length, index.entries().size(), Arrays.copyOf(content, headBytes));
    } catch (WireException e) {
      throw new IOException(e.getMessage() + "; move it away", e);
    }
  }
}
