package org.evencast.server.intake;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.files.Durability;
import org.evencast.common.files.Utf8Paths;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ContentDirectory;

/** Puts an object that is sealed already into a lone server's store: whole, or not at all. */
public final class ContentWriter {
  private static final int COPY_BYTES = 1 << 20;

  private ContentWriter() {}

  public static void write(ContentDirectory to, SealedObject object, Bucket.Source content)
      throws IOException {
    boolean underItsName = object.index() == null && !object.isCompressed();
    Path part = to.part(object.id());
    Path file = underItsName ? Utf8Paths.resolve(part, object.name()) : part;
    try {
      Files.createDirectories(requireNonNull(file.getParent()));
      copy(object, content, file);
      if (underItsName) {
        Files.setLastModifiedTime(file, FileTime.from(object.modifiedNs(), TimeUnit.NANOSECONDS));
      }
      Set<Path> unflushed = new LinkedHashSet<>(TakenFiles.upTo(part, file));
      if (object.isResent()) {
        unflushed.add(Files.write(to.resentMark(object.id()), new byte[0]));
        unflushed.add(to.directory());
      }
      Durability.flushAll(unflushed);
      Files.move(part, underItsName ? to.files(object.id()) : to.fileOf(object), ATOMIC_MOVE);
      Durability.flushDirectory(to.directory());
    } finally {
      ContentDirectory.deleteTree(part);
    }
  }

  private static void copy(SealedObject object, Bucket.Source content, Path file)
      throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      byte[] piece = new byte[(int) Math.min(COPY_BYTES, object.size())];
      for (long offset = 0; offset < object.size(); offset += piece.length) {
        int length = (int) Math.min(piece.length, object.size() - offset);
        content.read(offset, piece, 0, length);
        out.write(piece, 0, length);
      }
      if (object.isCompressed()) {
        Channels.newChannel(out).write(CompressedFile.trailer(object));
      }
    }
  }
}
