package org.evencast.server.store;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.evencast.server.queue.SealedObject;

/** Where objects' bytes are kept: a directory for a lone server, and a bucket for a cluster. */
public interface ContentStore {
  /** An object's content, for several reads in a row. */
  interface Reader extends Closeable {
    /**
     * Reads a range into the start of the buffer. An empty one only shows that the content is
     * there.
     *
     * @throws IOException of which {@link StoredContent#isGone} tells whether it is final
     */
    void read(long offset, byte[] buffer, int length) throws IOException;

    @Override
    default void close() throws IOException {}
  }

  Reader open(SealedObject object) throws IOException;

  /** Removes objects for good. One that is absent is no error. */
  void remove(List<Long> ids) throws IOException;

  /** Puts an error of this store in words for the operator. */
  String describe(IOException error);

  default StoredContent content(SealedObject object) {
    return new StoredContent(object, this);
  }
}
