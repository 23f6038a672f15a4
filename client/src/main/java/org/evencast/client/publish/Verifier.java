package org.evencast.client.publish;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.security.MessageDigest;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.evencast.client.publish.VerifiedObject.Member;
import org.evencast.client.settings.Sorting.Mtime;
import org.evencast.client.staging.ObjectKey;
import org.evencast.client.staging.StagedObject;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.Durability;
import org.evencast.common.files.ResourceShortage;
import org.evencast.common.zstd.BadFrameException;
import org.evencast.common.zstd.FrameReader;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Description;
import org.evencast.wire.Sha256;
import org.evencast.wire.WireException;
import org.jspecify.annotations.Nullable;

/** Checks a staged object against its description, and turns it into its files. */
public final class Verifier {
  private static final Set<OpenOption> REPLACE = Set.of(CREATE, TRUNCATE_EXISTING, WRITE);

  /** The times that staged files get. */
  private record Times(Mtime mtime, FileTime now) {
    /** Giving the access time as well saves the JDK from asking for the old one. */
    void set(Path file, long modifiedNs) throws IOException {
      if (mtime == Mtime.ORIGINAL && modifiedNs == 0) {
        return;
      }
      FileTime modified =
          mtime == Mtime.ARRIVAL ? now : FileTime.from(modifiedNs, TimeUnit.NANOSECONDS);
      BasicFileAttributeView view = Files.getFileAttributeView(file, BasicFileAttributeView.class);
      ResourceShortage.outlast(
          () -> {
            view.setTimes(modified, now, null);
            return file;
          });
    }
  }

  private Verifier() {}

  /**
   * Returns the object's files in order, each staged under its own name with its own time.
   *
   * @param flush whether to flush a single file now, so that the publisher need not wait for it
   * @param hashMembers whether each file of a bundle is to get a hash of its own
   * @throws WireException if the object is not what its description says
   * @throws BadFrameException if it is compressed, and does not expand to the stated size
   */
  public static List<Member> verify(
      StagedObject object,
      ObjectKey key,
      Description description,
      boolean flush,
      boolean hashMembers,
      Mtime mtime,
      Instant now)
      throws IOException, WireException, BadFrameException {
    Times times = new Times(mtime, FileTime.from(now));
    Sha256 hash = object.seal();
    Path data = object.path();
    if (Files.size(data) != description.size()) {
      throw new WireException("it does not match its hash");
    }
    if (description.isBundle()) {
      List<Member> members =
          unpack(readBundle(data, hash, description), data, key, description, hashMembers, times);
      StagingAreas.delete(data);
      return members;
    }
    if (description.isCompressed()) {
      return List.of(expandFile(data, key, description, flush, times));
    }
    checkHash(hash, description);
    return List.of(finishFile(data, key, description, hash, flush, times));
  }

  private static void checkHash(Sha256 hash, Description description) throws WireException {
    if (description.hash() != null && !description.hash().equals(hash)) {
      throw new WireException("it does not match its hash");
    }
  }

  /**
   * The frame stays, for a restart to go on from. The caller removes it once the file is published.
   */
  private static Member expandFile(
      Path data, ObjectKey key, Description description, boolean flush, Times times)
      throws IOException, WireException, BadFrameException {
    Path expanded = data.resolveSibling(key.expandedName());
    try {
      try (FileChannel out = ResourceShortage.outlast(() -> FileChannel.open(expanded, REPLACE))) {
        expand(data, description, out);
      }
      return finishFile(expanded, key, description, description.hash(), flush, times);
    } finally {
      StagingAreas.delete(expanded);
    }
  }

  private static void expand(Path data, Description description, WritableByteChannel out)
      throws IOException, WireException, BadFrameException {
    try (FileChannel frame = ResourceShortage.outlast(() -> FileChannel.open(data))) {
      checkHash(
          FrameReader.expand(frame, description.size(), description.expandedSize(), out),
          description);
    }
  }

  private static Member finishFile(
      Path data,
      ObjectKey key,
      Description description,
      @Nullable Sha256 hash,
      boolean flush,
      Times times)
      throws IOException {
    times.set(data, description.modifiedNs());
    if (flush) {
      Durability.flushFile(data);
    }
    Path staged = data.resolveSibling(key.fileName(description.position().file()));
    Files.move(data, staged, ATOMIC_MOVE);
    return new Member(
        description.name(),
        description.originalSize(),
        description.queuedUs(),
        staged,
        flush,
        hash);
  }

  /**
   * Returns a bundle that matches its hash. {@code stagedHash} is that of the bytes that travelled.
   */
  private static byte[] readBundle(Path data, Sha256 stagedHash, Description description)
      throws IOException, WireException, BadFrameException {
    if (description.size() > BundleIndex.MAX_BYTES) {
      throw new WireException("it is larger than a bundle may be");
    }
    if (!description.isCompressed()) {
      checkHash(stagedHash, description);
      return ResourceShortage.outlast(() -> Files.readAllBytes(data));
    }
    if (description.expandedSize() > BundleIndex.MAX_BYTES) {
      throw new BadFrameException("it would expand to more than a bundle may hold");
    }
    ByteArrayOutputStream bundle = new ByteArrayOutputStream((int) description.expandedSize());
    expand(data, description, Channels.newChannel(bundle));
    return bundle.toByteArray();
  }

  private static List<Member> unpack(
      byte[] bundle,
      Path data,
      ObjectKey key,
      Description description,
      boolean hashMembers,
      Times times)
      throws IOException, WireException {
    BundleIndex index = BundleIndex.decode(bundle, bundle.length);
    if (index.entries().size() != description.files()) {
      throw new WireException("its index has a wrong count of files");
    }

    List<Member> members = new ArrayList<>(index.entries().size());
    int offset = bundle.length - (int) index.bodyBytes();
    try {
      for (BundleIndex.Entry entry : index.entries()) {
        long file = description.position().file() + members.size();
        Path staged = entry.expired() ? null : data.resolveSibling(key.fileName(file));
        Sha256 hash =
            hashMembers && staged != null ? hashOf(bundle, offset, (int) entry.size()) : null;
        members.add(
            new Member(
                entry.name(),
                entry.size(),
                entry.queuedUs(),
                staged,
                false,
                hash,
                entry.withdrawn()));
        if (staged != null) {
          write(staged, ByteBuffer.wrap(bundle, offset, (int) entry.size()));
          times.set(staged, entry.modifiedNs());
          offset += (int) entry.size();
        }
      }
    } catch (IOException e) {
      deleteAll(members);
      throw e;
    }
    return members;
  }

  private static Sha256 hashOf(byte[] bytes, int offset, int length) {
    MessageDigest digest = Sha256.newDigest();
    digest.update(bytes, offset, length);
    return Sha256.of(digest.digest());
  }

  static void deleteAll(List<Member> members) {
    for (Member member : members) {
      if (member.staged() != null) {
        StagingAreas.delete(member.staged());
      }
    }
  }

  private static void write(Path file, ByteBuffer content) throws IOException {
    try (FileChannel channel = ResourceShortage.outlast(() -> FileChannel.open(file, REPLACE))) {
      while (content.hasRemaining()) {
        channel.write(content);
      }
    }
  }
}
