package org.evencast.client.ledger;

import java.nio.file.FileSystem;
import java.nio.file.Path;
import org.evencast.common.files.Utf8Paths;

/** An absolute path as the databases store it: UTF-8 text, which is exact in any locale. */
public final class PathText {
  private PathText() {}

  public static String of(Path path) {
    String name = Utf8Paths.relativeName(path.getFileSystem().getPath("/"), path);
    return name == null ? path.toString() : "/" + name;
  }

  public static Path toPath(FileSystem files, String text) {
    return Utf8Paths.resolve(files.getPath("/"), text.substring(1));
  }
}
