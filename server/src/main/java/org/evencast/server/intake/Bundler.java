package org.evencast.server.intake;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.files.Durability;
import org.evencast.server.inbox.SmallFiles;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ContentDirectory;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.WireException;

/** Packs small files into one bundle. */
public final class Bundler {
  /** Above this a file gains little from company, and its loss would cost the others more. */
  public static final int LARGEST_FILE = 64_000;

  /** Leaves room for files that have grown a little since they were counted. */
  private static final int FULL_BYTES = BundleLimit.MOST_BYTES * 5 / 4;

  private final long id;
  private final List<BundleIndex.Entry> entries = new ArrayList<>();
  private byte[] body;
  private int length;

  /** Starts a bundle for files of about that many bytes. */
  public Bundler(long id, long expectedBytes) {
    this.id = id;
    body = new byte[(int) Math.min(expectedBytes, FULL_BYTES) + 1];
  }

  public boolean isEmpty() {
    return entries.isEmpty();
  }

  /** Adds a file, or throws and leaves the bundle as it was. */
  public void add(String name, Path file) throws IOException {
    add(name, file, SmallFiles::read);
  }

  void add(String name, Path file, SmallFiles.Reader reader) throws IOException {
    BasicFileAttributes stat = Sealer.regularFile(file);
    if (stat.size() > LARGEST_FILE
        || length >= FULL_BYTES
        || entries.size() >= BundleIndex.MAX_FILES) {
      throw new IOException("it has grown since it was found");
    }
    int size = (int) stat.size();
    if (length + size >= body.length) {
      body = Arrays.copyOf(body, 2 * (length + size) + 1);
    }
    // Asking for one byte more shows, in the same call, whether the file ends where it should.
    if (reader.read(file, body, length, size + 1) != size) {
      throw new IOException("it changed while it was read");
    }
    length += size;
    entries.add(new BundleIndex.Entry(name, size, Sealer.modifiedNs(stat), id, false));
  }

  /** Writes the bundle under a temporary name, and gives it its own once it is whole. */
  public SealedObject write(ContentDirectory contents, Compressor compressor, boolean durably)
      throws IOException {
    byte[] index = new BundleIndex(entries).encode();
    byte[] content = Arrays.copyOf(index, index.length + length);
    System.arraycopy(body, 0, content, index.length, length);
    SealedObject compressed = compressor.bundle(id, content, entries.size(), index);
    if (compressed != null) {
      return compressed;
    }
    Path part = contents.part(id);
    try {
      Files.write(part, content);
      if (durably) {
        Durability.flushFile(part);
      }
      CrashPoints.reach("server.written");
      Files.move(part, contents.bundle(id), ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(part);
    }
    return SealedObject.bundle(id, content, content.length, entries.size(), index);
  }

  /** Describes a bundle that an earlier run wrote. */
  static SealedObject reread(ContentDirectory contents, long id) throws IOException {
    if (Files.size(contents.bundle(id)) > BundleIndex.MAX_BYTES) {
      throw new IOException("it is too large to be a bundle; move it away");
    }
    byte[] content = Files.readAllBytes(contents.bundle(id));
    try {
      BundleIndex index = BundleIndex.decode(content, content.length);
      byte[] head = Arrays.copyOf(content, content.length - (int) index.bodyBytes());
      return SealedObject.bundle(id, content, content.length, index.entries().size(), head);
    } catch (WireException e) {
      throw new IOException(e.getMessage() + "; move it away", e);
    }
  }
}
