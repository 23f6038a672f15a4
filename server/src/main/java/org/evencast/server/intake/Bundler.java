package org.evencast.server.intake;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.files.Durability;
import org.evencast.server.inbox.SmallFiles;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ContentDirectory;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Sha256;

/** Packs small files into one bundle. */
public final class Bundler {
  /** Above this a file gains little from company, and its loss would cost the others more. */
  public static final int LARGEST_FILE = 64_000;

  /** Leaves room for files that have grown a little since they were counted. */
  private static final int FULL_BYTES = BundleLimit.MOST_BYTES * 5 / 4;

  /** A bundle in memory, of which {@code index} is the head. */
  @SuppressWarnings("ArrayRecordComponent") // Stored as it is, and never compared.
  record Packed(long id, byte[] content, int files, byte[] index) {
    SealedObject seal() {
      return SealedObject.bundle(id, content, content.length, files, index);
    }
  }

  private final List<BundleIndex.Entry> entries = new ArrayList<>();
  private byte[] body;
  private int length;

  /** Starts a bundle for files of about that many bytes. */
  public Bundler(long expectedBytes) {
    body = new byte[(int) Math.min(expectedBytes, FULL_BYTES) + 1];
  }

  public int files() {
    return entries.size();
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
    entries.add(new BundleIndex.Entry(name, size, Sealer.modifiedNs(stat), 0, false));
  }

  Sha256 lastHash() {
    int size = (int) entries.get(entries.size() - 1).size();
    return hashOf(body, length - size, size);
  }

  void removeLast() {
    length -= (int) entries.remove(entries.size() - 1).size();
  }

  private static Sha256 hashOf(byte[] bytes, int offset, int size) {
    MessageDigest digest = Sha256.newDigest();
    digest.update(bytes, offset, size);
    return Sha256.of(digest.digest());
  }

  /** Each file's own hash, by its name. */
  Map<String, Sha256> hashes() {
    return hashes(entries, body, 0);
  }

  /** The same for files that lie one after the other in {@code bytes}, from {@code start}. */
  static Map<String, Sha256> hashes(List<BundleIndex.Entry> entries, byte[] bytes, int start) {
    Map<String, Sha256> hashes = new LinkedHashMap<>();
    int offset = start;
    for (BundleIndex.Entry entry : entries) {
      hashes.put(entry.name(), hashOf(bytes, offset, (int) entry.size()));
      offset += (int) entry.size();
    }
    return hashes;
  }

  Map<String, Long> sizes() {
    return entries.stream()
        .collect(Collectors.toMap(BundleIndex.Entry::name, BundleIndex.Entry::size));
  }

  /** Makes the bundle of all files but some. At least one must be left. */
  Packed pack(long id, Set<String> without) {
    List<BundleIndex.Entry> kept =
        entries.stream()
            .filter(entry -> !without.contains(entry.name()))
            .map(
                entry ->
                    new BundleIndex.Entry(
                        entry.name(), entry.size(), entry.modifiedNs(), id, false))
            .toList();
    byte[] index = new BundleIndex(kept).encode();
    ByteBuffer content =
        ByteBuffer.allocate(
                index.length + (int) kept.stream().mapToLong(BundleIndex.Entry::size).sum())
            .put(index);
    int offset = 0;
    for (BundleIndex.Entry entry : entries) {
      if (!without.contains(entry.name())) {
        content.put(body, offset, (int) entry.size());
      }
      offset += (int) entry.size();
    }
    return new Packed(id, content.array(), kept.size(), index);
  }

  /** Writes the bundle under a temporary name, and gives it its own once it is whole. */
  public SealedObject write(
      long id,
      Set<String> without,
      ContentDirectory contents,
      Compressor compressor,
      boolean durably)
      throws IOException {
    Packed bundle = pack(id, without);
    SealedObject compressed = compressor.bundle(bundle);
    if (compressed != null) {
      return compressed;
    }
    Path part = contents.part(id);
    try {
      Files.write(part, bundle.content);
      if (durably) {
        Durability.flushFile(part);
      }
      CrashPoints.reach("server.written");
      Files.move(part, contents.bundle(id), ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(part);
    }
    return bundle.seal();
  }
}
