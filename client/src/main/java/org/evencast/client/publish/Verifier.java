package org.evencast.client.publish;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.evencast.client.publish.VerifiedObject.Member;
import org.evencast.client.staging.ObjectKey;
import org.evencast.client.staging.StagedObject;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.Durability;
import org.evencast.common.files.ResourceShortage;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Description;
import org.evencast.wire.Sha256;
import org.evencast.wire.WireException;

/** Checks a staged object against its description, and turns it into its files. */
public final class Verifier {
  private static final Set<OpenOption> REPLACE = Set.of(CREATE, TRUNCATE_EXISTING, WRITE);

  private Verifier() {}

  /**
   * Returns the object's files in order, each staged under its own name with its own time.
   *
   * @param flush whether to flush a single file now, so that the publisher need not wait for it
   * @throws WireException if the object is not what its description says
   */
  public static List<Member> verify(
      StagedObject object, ObjectKey key, Description description, boolean flush, Instant now)
      throws IOException, WireException {
    Sha256 hash = object.seal();
    Path data = object.path();
    if (Files.size(data) != description.size()
        || (description.hash() != null && !description.hash().equals(hash))) {
      throw new WireException("it does not match its hash");
    }
    if (description.isBundle()) {
      return unpack(data, key, description, FileTime.from(now));
    }
    setModified(data, description.modifiedNs(), FileTime.from(now));
    if (flush) {
      Durability.flushFile(data);
    }
    Path staged = data.resolveSibling(key.fileName(description.position().file()));
    Files.move(data, staged, ATOMIC_MOVE);
    return List.of(
        new Member(description.name(), description.size(), description.queuedUs(), staged, flush));
  }

  private static List<Member> unpack(
      Path data, ObjectKey key, Description description, FileTime now)
      throws IOException, WireException {
    if (description.size() > BundleIndex.MAX_BYTES) {
      throw new WireException("it is larger than a bundle may be");
    }
    byte[] bundle = ResourceShortage.outlast(() -> Files.readAllBytes(data));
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
        members.add(new Member(entry.name(), entry.size(), entry.queuedUs(), staged, false));
        if (staged != null) {
          write(staged, ByteBuffer.wrap(bundle, offset, (int) entry.size()));
          setModified(staged, entry.modifiedNs(), now);
          offset += (int) entry.size();
        }
      }
    } catch (IOException e) {
      deleteAll(members);
      throw e;
    }
    StagingAreas.delete(data);
    return members;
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

  /** Giving the access time as well saves the JDK from asking for the old one. */
  private static void setModified(Path file, long modifiedNs, FileTime now) throws IOException {
    if (modifiedNs != 0) {
      BasicFileAttributeView times = Files.getFileAttributeView(file, BasicFileAttributeView.class);
      ResourceShortage.outlast(
          () -> {
            times.setTimes(FileTime.from(modifiedNs, TimeUnit.NANOSECONDS), now, null);
            return file;
          });
    }
  }
}
