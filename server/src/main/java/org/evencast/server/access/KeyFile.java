package org.evencast.server.access;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Optional;
import org.evencast.common.files.Durability;
import org.evencast.common.keys.KeyFiles;
import org.evencast.wire.StreamId;

/** A lone server's {@link KeyStorage}. */
public record KeyFile(Path file) implements KeyStorage {
  /** The name of the directory of these files, in a state directory. */
  public static final String DIRECTORY = "keys";

  public static KeyFile in(Path directory, StreamId stream) {
    return new KeyFile(directory.resolve(HexFormat.of().toHexDigits(stream.channelId())));
  }

  @Override
  public Optional<byte[]> load() throws IOException {
    try {
      return Optional.of(Files.readAllBytes(file));
    } catch (NoSuchFileException e) {
      return Optional.empty();
    }
  }

  @Override
  public void save(byte[] keys) throws IOException {
    Path draft = file.resolveSibling(file.getFileName() + ".new");
    Files.deleteIfExists(draft);
    KeyFiles.writePrivately(draft, keys);
    Files.move(draft, file, ATOMIC_MOVE);
    Durability.flushDirectory(file.toAbsolutePath().resolveSibling("."));
  }
}
