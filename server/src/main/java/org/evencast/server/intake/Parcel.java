package org.evencast.server.intake;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.READ;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.evencast.common.bucket.Bucket;
import org.evencast.server.cluster.Claims;
import org.evencast.server.inbox.FileVersion;
import org.evencast.server.inbox.InboxFile;
import org.evencast.server.inbox.WatchedInbox;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ContentDirectory;
import org.evencast.wire.Sha256;
import org.jspecify.annotations.Nullable;

/** Files of a node's inbox that have been read where they lie, and are to become one object. */
final class Parcel {
  /** Stores an object. */
  interface Uploader {
    void upload(SealedObject object, Bucket.Source content) throws IOException;
  }

  final List<InboxFile> files = new ArrayList<>();
  final List<InboxOriginal> originals = new ArrayList<>();

  /** Null for a single file, which is too large to hold. */
  private @Nullable Bundler bundler;

  /** That of a single file. */
  private @Nullable FileVersion version;

  private Parcel() {}

  /**
   * {@code leftOut} hears of each file that cannot go now: with the error, or null if it has
   * changed.
   */
  static Parcel read(
      WatchedInbox inbox,
      List<InboxFile> offered,
      BooleanSupplier stopped,
      BiConsumer<InboxFile, @Nullable IOException> leftOut) {
    Parcel parcel = new Parcel();
    Bundler bundler =
        offered.size() == 1 ? null : new Bundler(offered.stream().mapToLong(InboxFile::size).sum());
    parcel.bundler = bundler;
    for (InboxFile file : offered) {
      try {
        if (!parcel.add(inbox, file, stopped)) {
          leftOut.accept(file, null);
        }
      } catch (IOException e) {
        leftOut.accept(file, e instanceof NoSuchFileException ? null : e);
      }
    }
    return parcel;
  }

  private boolean add(WatchedInbox inbox, InboxFile file, BooleanSupplier stopped)
      throws IOException {
    FileVersion before = FileVersion.of(file.path());
    if (before.size() != file.size() || !before.modified().equals(file.modified())) {
      return false;
    }
    Sha256 hash;
    if (bundler != null) {
      bundler.add(file.name(), file.path(), inbox::readUnlessWritten);
      hash = bundler.lastHash();
    } else {
      InboxOriginal.requireNoWriter(inbox, file.path());
      hash = Sealer.seal(0, file.name(), file.path(), null, stopped).hash();
    }
    FileVersion after = InboxOriginal.look(file.path());
    if (after == null || !after.hasRestedSince(before)) {
      if (bundler != null) {
        bundler.removeLast();
      }
      return false;
    }
    version = before;
    files.add(file);
    originals.add(InboxOriginal.of(file.name(), before, hash));
    return true;
  }

  Claims.Offer offer(@Nullable Duration window) {
    return new Claims.Offer(
        originals.stream().collect(Collectors.toMap(InboxOriginal::name, InboxOriginal::hash)),
        originals.stream().collect(Collectors.toMap(InboxOriginal::name, InboxOriginal::size)),
        InboxOriginal.encode(originals),
        window);
  }

  /**
   * Makes the object of all files but the claim's duplicates, and hands it to the uploader.
   *
   * @param spool where the compressor writes
   */
  SealedObject upload(
      Claims.Claim claim,
      Compressor compressor,
      ContentDirectory spool,
      BooleanSupplier stopped,
      Uploader uploader)
      throws IOException {
    Path frame = spool.compressed(claim.id());
    try {
      SealedObject compressed;
      if (bundler != null) {
        Bundler.Packed bundle = bundler.pack(claim.id(), claim.duplicates());
        compressed = compressor.bundle(bundle);
        if (compressed == null) {
          SealedObject object = bundle.seal();
          uploader.upload(
              object,
              (offset, buffer, at, length) ->
                  System.arraycopy(bundle.content(), (int) offset, buffer, at, length));
          return object;
        }
      } else {
        InboxOriginal file = originals.get(0);
        Path path = files.get(0).path();
        compressed =
            compressor.isWorthTrying(path, file.size())
                ? compressor.file(claim.id(), file.name(), path, stopped)
                : null;
        if (compressed == null || !compressed.hash().equals(file.hash())) {
          return uploadInPlace(claim.id(), stopped, uploader);
        }
      }
      try (FileChannel in = FileChannel.open(frame, READ)) {
        uploader.upload(
            compressed,
            (offset, buffer, at, length) -> readFully(in, offset, buffer, at, length, stopped));
      }
      return compressed;
    } finally {
      Files.deleteIfExists(frame);
    }
  }

  /** The file may be replaced once it is open, but not written to. */
  private SealedObject uploadInPlace(long id, BooleanSupplier stopped, Uploader uploader)
      throws IOException {
    InboxOriginal file = originals.get(0);
    Path path = files.get(0).path();
    FileVersion hashed = requireNonNull(version);
    SealedObject object =
        new SealedObject(
            id, file.name(), file.size(), file.hash(), file.modifiedNs(), 1, null, null);
    try (FileChannel in = FileChannel.open(path, READ, NOFOLLOW_LINKS)) {
      requireUnchanged(FileVersion.of(path), hashed);
      uploader.upload(
          object,
          (offset, buffer, at, length) -> {
            readFully(in, offset, buffer, at, length, stopped);
            FileVersion now = InboxOriginal.look(path);
            if (now != null && now.inode() == hashed.inode()) {
              requireUnchanged(now, hashed);
            }
          });
    }
    return object;
  }

  private static void requireUnchanged(FileVersion now, FileVersion hashed) throws IOException {
    if (!now.hasRestedSince(hashed)) {
      throw new Overtaken();
    }
  }

  private static void readFully(
      FileChannel in, long offset, byte[] buffer, int at, int length, BooleanSupplier stopped)
      throws IOException {
    for (ByteBuffer into = ByteBuffer.wrap(buffer, at, length); into.hasRemaining(); ) {
      if (stopped.getAsBoolean() || in.read(into, offset + into.position() - at) < 0) {
        throw new Overtaken();
      }
    }
  }

  /** The file has changed, or the node is stopping. Nothing is wrong, and the file stays. */
  static final class Overtaken extends IOException {
    private static final long serialVersionUID = 1;

    Overtaken() {
      super("it changed while it was read");
    }
  }
}
