package org.evencast.server.move;

import java.io.IOException;
import org.evencast.common.bucket.Bucket;
import org.evencast.server.cluster.BucketObjects;
import org.evencast.server.intake.ContentWriter;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ContentDirectory;

/** Copies one object's content between a lone server's store and a bucket. */
record ContentCopy(Bucket bucket) {
  void upload(ContentDirectory from, String channel, SealedObject object) throws IOException {
    if (from.content(object).liesInStore()) {
      from.content(object).read(0, new byte[0], 0); // An empty file may be gone too.
      BucketObjects.put(bucket, channel, object, from.content(object).asSource());
    }
  }

  void download(SealedObject object, ContentDirectory to) throws IOException {
    if (to.content(object).liesInStore()) {
      ContentWriter.write(
          to,
          object,
          (offset, buffer, at, length) -> {
            byte[] piece = new byte[length];
            BucketObjects.read(bucket, object.id(), offset, piece, length);
            System.arraycopy(piece, 0, buffer, at, length);
          });
    }
  }
}
