package org.evencast.common.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A directory in which a command leaves requests, each a text file, for a daemon that need not be
 * running. One thread of the daemon takes them up.
 */
public final class RequestFiles {
  private static final Logger LOG = LoggerFactory.getLogger(RequestFiles.class);
  private static final String SUFFIX = ".request";
  private static final long MAX_BYTES = 16 << 20;

  private final Path directory;

  /** Those that cannot be read or removed. Each is logged once, and then passed over. */
  private final Set<Path> stuck = new HashSet<>();

  public RequestFiles(Path directory) {
    this.directory = directory;
  }

  /** Leaves a request, which survives a power cut. */
  public void leave(String text, RandomGenerator random) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    if (bytes.length > MAX_BYTES) {
      throw new IOException("That is too many files for one request; choose fewer at a time");
    }
    Path draft = directory.resolve(new UUID(random.nextLong(), random.nextLong()).toString());
    try {
      Durability.createDirectories(directory);
      Files.write(draft, bytes);
      letAllRead(draft);
      Durability.moveIntoPlace(draft, draft.resolveSibling(draft.getFileName() + SUFFIX));
    } catch (IOException e) {
      throw new IOException("Cannot leave the request in " + DiskErrors.describe(directory, e), e);
    }
  }

  /** It also makes the directory, so that this belongs to the daemon's user. */
  public Set<Path> waiting() {
    Set<Path> requests = new TreeSet<>();
    try {
      if (Files.notExists(directory)) {
        Files.createDirectory(directory);
      }
      try (DirectoryStream<Path> files = Files.newDirectoryStream(directory, "*" + SUFFIX)) {
        files.forEach(requests::add);
      }
    } catch (IOException e) {
      // The database reports trouble with the same disk.
      LOG.debug("Cannot read {}", DiskErrors.describe(directory, e));
    }
    stuck.retainAll(requests);
    requests.removeAll(stuck);
    return requests;
  }

  /**
   * Parses a request's lines. One that the parser refuses with an {@link IllegalArgumentException}
   * is logged and removed.
   */
  public <T> Optional<T> read(Path request, Function<List<String>, T> parser) {
    try {
      if (Files.size(request) > MAX_BYTES) {
        throw new IllegalArgumentException("it is too long");
      }
      return Optional.of(parser.apply(Files.readAllLines(request, UTF_8)));
    } catch (IllegalArgumentException e) {
      LOG.warn("Dropping the request {}: {}", request, e.getMessage());
      remove(request);
    } catch (IOException e) {
      setAside(request, e);
    }
    return Optional.empty();
  }

  /** Returns whether it has gone. */
  public boolean remove(Path request) {
    try {
      Files.delete(request);
      return true;
    } catch (IOException e) {
      setAside(request, e);
      return false;
    }
  }

  private void setAside(Path request, IOException failure) {
    stuck.add(request);
    LOG.warn("Cannot use the request {}", DiskErrors.describe(request, failure));
  }

  /** The daemon may run as another user, whatever this one's umask. */
  private static void letAllRead(Path file) {
    try {
      Files.setAttribute(file, "unix:mode", (int) Files.getAttribute(file, "unix:mode") | 0444);
    } catch (IOException e) {
      LOG.debug("Cannot change the mode of {}", DiskErrors.describe(file, e));
    }
  }
}
