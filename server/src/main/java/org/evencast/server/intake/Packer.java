package org.evencast.server.intake;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.evencast.common.files.CrashPoints;
import org.evencast.common.files.Disk;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Durability;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.Utf8Paths;
import org.evencast.server.core.Lane;
import org.evencast.server.inbox.WatchedInbox;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.LocalStore;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Turns takes into objects that are safe in the store. A take that fails stays where it is, is
 * reported, and is tried again. Thread-safe.
 */
final class Packer {
  private static final Logger LOG = LoggerFactory.getLogger(Packer.class);

  /** Up to so many objects are flushed one by one, which never waits for other programs' data. */
  private static final int FEW = 8;

  private final LocalStore store;
  private final WatchedInbox inbox;
  private final Compressor compressor;
  private final DuplicateFilter filter;
  private final Originals originals;
  private final Consumer<List<SealedObject>> sink;
  private final BooleanSupplier stopped;

  /** The directories to try again, by id. */
  private final ConcurrentSkipListMap<Long, Path> failed = new ConcurrentSkipListMap<>();

  private final ConcurrentSkipListMap<Long, String> reasons = new ConcurrentSkipListMap<>();

  Packer(
      LocalStore store,
      WatchedInbox inbox,
      Compressor compressor,
      DuplicateFilter filter,
      Originals originals,
      Consumer<List<SealedObject>> sink,
      BooleanSupplier stopped) {
    this.store = store;
    this.inbox = inbox;
    this.compressor = compressor;
    this.filter = filter;
    this.originals = originals;
    this.sink = sink;
    this.stopped = stopped;
  }

  /** Why the oldest take that fails does so, or null. */
  @Nullable String trouble() {
    Map.Entry<Long, String> first = reasons.firstEntry();
    return first == null ? null : first.getValue();
  }

  boolean hasFailed(TakenFiles take) {
    return reasons.containsKey(take.id());
  }

  /** Moves the takes that are due for another try into {@code retries}. */
  void drainFailed(Map<Long, Path> retries) {
    for (Map.Entry<Long, Path> take; (take = failed.pollFirstEntry()) != null; ) {
      retries.put(take.getKey(), take.getValue());
    }
  }

  void fail(long id, Path directory, IOException error) {
    if (!stopped.getAsBoolean()) {
      reasons.put(id, DiskErrors.describe(directory, error));
      failed.put(id, directory);
    }
  }

  /** Tells the store which files a take of an earlier run or attempt holds, in whatever form. */
  void identify(TakenFiles take) throws IOException {
    if (new FinishedObjects(store).reread(take.id()) == null) {
      store.unrecorded().name(take.id(), storedCopyOr(take).names());
    }
  }

  /** Seals the takes, flushes them together and queues them. */
  void pack(List<TakenFiles> takes) {
    queue(store(takes));
  }

  /** The slow part of {@link #pack}. Returns the takes that are safe in the store. */
  Map<TakenFiles, SealedObject> store(List<TakenFiles> takes) {
    Map<TakenFiles, SealedObject> sealed = new LinkedHashMap<>();
    Set<Path> unflushed = new LinkedHashSet<>();
    for (TakenFiles take : takes) {
      try {
        SealedObject object = seal(take, unflushed);
        if (object != null) {
          sealed.put(take, object);
        } else {
          ContentDirectory.deleteTree(take.directory());
          reasons.remove(take.id());
          store.unrecorded().end(take.id());
        }
      } catch (IOException e) {
        failOrMourn(take, e);
      }
    }
    if (sealed.isEmpty()) {
      return sealed;
    }
    CrashPoints.reach("server.hashed");
    unflushed.add(store.contents().directory());
    try {
      flush(unflushed, sealed.size());
    } catch (IOException e) {
      sealed.keySet().forEach(take -> failOrMourn(take, e));
      return Map.of();
    }
    CrashPoints.reach("server.flushed");
    sealed.keySet().removeIf(take -> !hasLeftInbox(take));
    return sealed;
  }

  /** The rest of {@link #pack}. */
  void queue(Map<TakenFiles, SealedObject> sealed) {
    if (sealed.isEmpty()) {
      return;
    }
    sealed.keySet().forEach(take -> reasons.remove(take.id()));
    sink.accept(List.copyOf(sealed.values()));
    sealed.forEach(this::removeOriginals);
  }

  /** Files that someone has removed from the store will not come back, so they are named. */
  private void failOrMourn(TakenFiles take, IOException error) {
    if (error instanceof NoSuchFileException && Files.notExists(take.directory())) {
      take.names().forEach(name -> logRemoved(take, name));
    }
    fail(take.id(), take.directory(), error);
  }

  private static void logRemoved(TakenFiles take, String name) {
    LOG.error(
        "{} cannot be sent: it was removed from {} before it was queued",
        FileNames.printable(name),
        take.directory());
  }

  private static void flush(Set<Path> paths, int objects) throws IOException {
    if (objects > FEW) {
      Durability.flushAll(paths);
      return;
    }
    for (Path path : paths) {
      Durability.flushAll(List.of(path));
    }
  }

  /** Returns null if the take holds nothing, or only duplicates. */
  private @Nullable SealedObject seal(TakenFiles found, Set<Path> unflushed) throws IOException {
    SealedObject finished = new FinishedObjects(store).reread(found.id());
    if (finished != null) {
      return finished;
    }
    TakenFiles take = storedCopyOr(found);
    if (!isStored(take)) {
      store.contents().restore();
      store.disk().requireRoom(take.bytes());
    }
    if (take.names().size() != 1) {
      return bundle(take);
    }
    String name = take.names().get(0);
    Path file = take.pathOf(name);
    checkNoWriter(file);
    if (filter.dropsSingle(take, stopped)) {
      return null;
    }
    if (compressor.isWorthTrying(file, take.bytes())) {
      take.flushRenames();
      SealedObject compressed = compressor.file(take.id(), name, file, stopped);
      if (compressed != null) {
        return compressed;
      }
    }
    if (!isStored(take)) {
      return copy(take, name);
    }
    if (Lane.of(take.bytes()) != Lane.SMALL) {
      Disk.of(file).startWriteBack(file, 0, take.bytes());
    }
    SealedObject object = Sealer.seal(take.id(), name, file, null, stopped);
    unflushed.addAll(TakenFiles.upTo(take.directory(), file));
    return object;
  }

  private @Nullable SealedObject bundle(TakenFiles take) throws IOException {
    Bundler bundler = new Bundler(take.bytes());
    long lastApart = take.id();
    for (String name : take.names()) {
      Path file = take.pathOf(name);
      try {
        bundler.add(name, file, inbox::readUnlessWritten);
      } catch (NoSuchFileException e) {
        logRemoved(take, name);
      } catch (IOException e) {
        if (FileTaker.concernsAll(e)) {
          throw e;
        }
        lastApart = setApart(take, name, lastApart);
      }
    }
    take.flushRenames();
    Set<String> dropped = filter.dropFromBundle(take, bundler);
    return dropped.size() == bundler.files()
        ? null
        : bundler.write(take.id(), dropped, store.contents(), compressor, true);
  }

  /**
   * Gives a file a take of its own, so that it does not hold up the others, and returns its id.
   * That is one of those which the {@link FileTaker} has kept free behind the take's: a new id
   * would outrank a later version of the name that has been taken meanwhile.
   */
  private long setApart(TakenFiles take, String name, long after) throws IOException {
    long id = after + 1;
    while (Files.exists(sibling(take, id)) || store.holds(id)) {
      id++; // An earlier attempt has used it.
    }
    Path directory = sibling(take, id);
    try {
      Path target = Utf8Paths.resolve(directory, name);
      Files.createDirectories(target.getParent());
      Files.move(take.pathOf(name), target, ATOMIC_MOVE);
    } catch (IOException e) {
      ContentDirectory.deleteTree(directory);
      throw e;
    }
    store.unrecorded().setApart(take.id(), name, id);
    failed.put(id, directory);
    return id;
  }

  private Path sibling(TakenFiles take, long id) {
    return take.directory().resolveSibling((isStored(take) ? "" : TakenFiles.HIDDEN_PREFIX) + id);
  }

  private SealedObject copy(TakenFiles take, String name) throws IOException {
    Path part = store.contents().part(take.id());
    Path copy = Utf8Paths.resolve(part, name);
    try {
      Files.createDirectories(copy.getParent());
      SealedObject object = Sealer.seal(take.id(), name, take.pathOf(name), copy, stopped);
      flush(TakenFiles.upTo(part, copy), 1);
      take.flushRenames();
      CrashPoints.reach("server.written");

      Files.move(part, store.contents().files(take.id()), ATOMIC_MOVE);
      return object;
    } finally {
      ContentDirectory.deleteTree(part);
    }
  }

  /** Once a take in the inbox has been copied to the store, its originals may be gone. */
  private TakenFiles storedCopyOr(TakenFiles take) throws IOException {
    Path copy = store.contents().files(take.id());
    return !isStored(take) && Files.exists(copy) ? TakenFiles.find(take.id(), copy) : take;
  }

  private boolean isStored(TakenFiles take) {
    return take.directory().equals(store.contents().files(take.id()));
  }

  /** A program may have opened the file between the inbox's offer and the rename. */
  private void checkNoWriter(Path file) throws IOException {
    if (inbox.isBeingWritten(file)) {
      throw new IOException(WatchedInbox.BEING_WRITTEN);
    }
  }

  /**
   * Originals in the inbox go before their copy is queued. Once the copy has expired, nothing would
   * show that they are leftovers.
   */
  private boolean hasLeftInbox(TakenFiles take) {
    try {
      if (!isStored(take)) {
        Originals.removeFromInbox(take);
      }
      return true;
    } catch (IOException e) {
      fail(take.id(), take.directory(), e);
      return false;
    }
  }

  private void removeOriginals(TakenFiles take, SealedObject object) {
    if (isStored(take) && (object.index() != null || object.isCompressed())) {
      originals.removeFromStore(take);
    }
  }
}
