package org.evencast.server.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryNotEmptyException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.Durability;
import org.evencast.common.files.Utf8Paths;
import org.evencast.server.queue.SealedObject;

/**
 * One channel's directory in the store. It describes itself, so that a lost database loses no file:
 *
 * <pre>
 * ID/NAME     a file under its relative name, or several that are about to be bundled
 * ID.bundle   a whole bundle, which makes ID/ a leftover
 * ID.zst      a compressed file or bundle, which makes ID/ a leftover too
 * ID.part     something half written
 * resent-ID   marks a copy that an operator has asked for, which is no new version of its names
 * epoch       the stream's epoch
 * watermark   the id below which all was sent, and the count of numbers given
 * </pre>
 */
public final class ContentDirectory implements ContentStore {
  private static final Pattern ENTRY = Pattern.compile("(\\d{1,18})(\\.bundle|\\.zst|\\.part|)");
  private static final String RESENT = "resent-";
  private static final Pattern NUMBERS = Pattern.compile("\\d{1,18}( \\d{1,18})*\n");

  /** What an entry of the directory is. */
  public enum Kind {
    FILES,
    BUNDLE,
    COMPRESSED,
    PART
  }

  /** An entry of the directory. */
  public record Entry(long id, Kind kind) {}

  /**
   * What a new database must know of the old one.
   *
   * @param sentBelow every object with a lower id has had its last pass
   * @param numbered at least so many objects of that epoch have a number
   */
  record Watermark(long sentBelow, long epoch, long numbered) {}

  private final Path directory;

  public ContentDirectory(Path directory) {
    this.directory = directory;
  }

  public Path directory() {
    return directory;
  }

  public Path files(long id) {
    return directory.resolve(Long.toString(id));
  }

  public Path bundle(long id) {
    return directory.resolve(id + ".bundle");
  }

  public Path compressed(long id) {
    return directory.resolve(id + ".zst");
  }

  public Path part(long id) {
    return directory.resolve(id + ".part");
  }

  public Path resentMark(long id) {
    return directory.resolve(RESENT + id);
  }

  /** The file that holds an object. */
  public Path fileOf(SealedObject object) {
    if (object.isCompressed()) {
      return compressed(object.id());
    }
    if (object.source() != null) {
      return directory.getFileSystem().provider().getPath(object.source());
    }
    return object.index() != null
        ? bundle(object.id())
        : Utf8Paths.resolve(files(object.id()), object.name());
  }

  @Override
  public Reader open(SealedObject object) throws IOException {
    return new StoredFile(object, fileOf(object));
  }

  @Override
  public void remove(List<Long> ids) throws IOException {
    for (long id : ids) {
      remove(id);
    }
    // Content that came back after a power cut would stay for good, or be queued again.
    restore();
    Durability.flushDirectory(directory);
    for (long id : ids) {
      Files.deleteIfExists(resentMark(id));
    }
  }

  @Override
  public String describe(IOException error) {
    return DiskErrors.describe(directory, error);
  }

  public void create() throws IOException {
    Durability.createDirectories(directory);
  }

  /** Makes store/CHANNEL again after its removal, but not a state directory that has gone. */
  public void restore() throws IOException {
    if (!Files.isDirectory(directory)) {
      Path state = requireNonNull(requireNonNull(directory.getParent()).getParent());
      if (!Files.isDirectory(state)) {
        throw new NoSuchFileException(directory.getParent().toString());
      }
      create();
    }
  }

  public void remove(long id) throws IOException {
    deleteTree(files(id));
    Files.deleteIfExists(bundle(id));
    Files.deleteIfExists(compressed(id));
  }

  /** Every entry, oldest first. */
  List<Entry> list() throws IOException {
    List<Entry> entries = new ArrayList<>();
    try (DirectoryStream<Path> paths = Files.newDirectoryStream(directory)) {
      for (Path path : paths) {
        Matcher name = ENTRY.matcher(path.getFileName().toString());
        if (name.matches()) {
          Kind kind =
              switch (name.group(2)) {
                case "" -> Kind.FILES;
                case ".bundle" -> Kind.BUNDLE;
                case ".zst" -> Kind.COMPRESSED;
                default -> Kind.PART;
              };
          entries.add(new Entry(Long.parseLong(name.group(1)), kind));
        }
      }
    } catch (DirectoryIteratorException e) {
      throw e.getCause();
    }
    entries.sort(Comparator.comparingLong(Entry::id));
    return entries;
  }

  /** The ids that have a {@link #resentMark}. */
  List<Long> resent() throws IOException {
    try (Stream<Path> paths = Files.list(directory)) {
      return paths
          .map(path -> path.getFileName().toString())
          .filter(name -> name.startsWith(RESENT) && name.matches(RESENT + "\\d{1,18}"))
          .map(name -> Long.parseLong(name.substring(RESENT.length())))
          .sorted()
          .toList();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  long epoch() throws IOException {
    return readNumbers("epoch", 1)[0];
  }

  public void setEpoch(long epoch) throws IOException {
    replaceDurably(directory.resolve("epoch"), epoch + "\n");
  }

  Watermark watermark() throws IOException {
    long[] numbers = readNumbers("watermark", 3);
    return new Watermark(numbers[0], numbers[1], numbers[2]);
  }

  /** Not flushed: an older or empty one only makes a rebuild send more again. */
  void setWatermark(Watermark mark) throws IOException {
    Path file = directory.resolve("watermark");
    Files.move(
        draft(file, mark.sentBelow + " " + mark.epoch + " " + mark.numbered + "\n"),
        file,
        ATOMIC_MOVE);
  }

  /** Zeros for a file that is absent or damaged. */
  private long[] readNumbers(String name, int count) throws IOException {
    Path file = directory.resolve(name);
    String text =
        Files.exists(file) && Files.size(file) < 100
            ? new String(Files.readAllBytes(file), UTF_8)
            : "";
    String[] words = text.strip().split(" ");
    return NUMBERS.matcher(text).matches() && words.length == count
        ? Arrays.stream(words).mapToLong(Long::parseLong).toArray()
        : new long[count];
  }

  static void replaceDurably(Path file, String text) throws IOException {
    Durability.moveIntoPlace(draft(file, text), file);
  }

  private static Path draft(Path file, String text) throws IOException {
    return Files.writeString(file.resolveSibling(file.getFileName() + ".new"), text);
  }

  /** Removes a file or directory, if it exists, and follows no link. */
  public static void deleteTree(Path top) throws IOException {
    try {
      Files.deleteIfExists(top);
    } catch (DirectoryNotEmptyException e) {
      try (DirectoryStream<Path> entries = Files.newDirectoryStream(top)) {
        for (Path entry : entries) {
          deleteTree(entry);
        }
      } catch (DirectoryIteratorException failure) {
        throw failure.getCause();
      }
      Files.deleteIfExists(top);
    }
  }
}
