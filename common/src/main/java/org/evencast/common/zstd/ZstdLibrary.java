package org.evencast.common.zstd;

import com.github.luben.zstd.util.Native;
import java.io.IOException;

/** Loads zstd's native code at its first use, so that a host that cannot run it loses only that. */
final class ZstdLibrary {
  private ZstdLibrary() {}

  static void require() throws IOException {
    try {
      Native.load();
    } catch (LinkageError e) {
      throw new IOException("the zstd library cannot be loaded: " + e.getMessage(), e);
    }
  }
}
