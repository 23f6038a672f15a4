package org.evencast.common.status;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.net.Addresses;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tells {@code evencast status} where a daemon listens, which may be a port that it picked. */
public final class HttpAddressFile {
  private static final Logger LOG = LoggerFactory.getLogger(HttpAddressFile.class);
  private static final String FILE = "http-address";

  private HttpAddressFile() {}

  /**
   * The address last noted in a state directory. A daemon that was killed leaves its own behind.
   */
  public static Optional<InetSocketAddress> read(Path state) {
    try {
      return Optional.of(Addresses.parseUnicast(Files.readString(state.resolve(FILE))));
    } catch (IOException | IllegalArgumentException e) {
      LOG.debug("No address is noted in {}", state, e);
      return Optional.empty();
    }
  }

  static void write(Path state, InetSocketAddress address) {
    try {
      Files.writeString(state.resolve(FILE), Addresses.format(address) + "\n");
    } catch (IOException e) {
      LOG.warn(
          "Cannot note the HTTP address for 'evencast status': {}", DiskErrors.describe(state, e));
    }
  }

  static void remove(Path state) {
    try {
      Files.deleteIfExists(state.resolve(FILE));
    } catch (IOException e) {
      LOG.debug("Cannot remove the note of the HTTP address", e);
    }
  }
}
