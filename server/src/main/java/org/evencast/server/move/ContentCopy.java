package org.evencast.server.move;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.files.Durability;
import org.evencast.server.cluster.BucketObjects;
import org.evencast.server.intake.CompressedFile;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.ContentStore;

/** Copies one object's content between a lone server's store and a bucket. */
record ContentCopy(Bucket bucket) {
  private static final int COPY_BYTES = 1 << 20;

  void upload(ContentDirectory from, String channel, SealedObject object) throws IOException {
    if (from.content(object).liesInStore()) {
      try (ContentStore.Reader reader = from.open(object)) {
        BucketObjects.put(
            bucket,
            channel,
            object,
            (offset, buffer, at, length) -> {
              byte[] piece = new byte[length];
              reader.read(offset, piece, length);
              System.arraycopy(piece, 0, buffer, at, length);
            });
      }
    }
  }

  void download(SealedObject object, ContentDirectory to) throws IOException {
    if (!to.content(object).liesInStore()) {
      return;
    }
    Path file = to.fileOf(object);
    Durability.createDirectories(requireNonNull(file.getParent()));
    try (OutputStream out = Files.newOutputStream(file, CREATE_NEW, WRITE)) {
      byte[] piece = new byte[(int) Math.min(COPY_BYTES, object.size())];
      for (long offset = 0; offset < object.size(); offset += piece.length) {
        int length = (int) Math.min(piece.length, object.size() - offset);
        BucketObjects.read(bucket, object.id(), offset, piece, length);
        out.write(piece, 0, length);
      }
      if (object.isCompressed()) {
        Channels.newChannel(out).write(CompressedFile.trailer(object));
      }
    } catch (IOException e) {
      to.remove(object.id());
      throw e;
    }
    if (object.index() == null && !object.isCompressed()) {
      Files.setLastModifiedTime(file, FileTime.from(object.modifiedNs(), TimeUnit.NANOSECONDS));
    }
    Durability.flushAll(List.of(file, requireNonNull(file.getParent())));
  }
}
