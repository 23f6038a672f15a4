package org.evencast.common.files;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Path;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Converts between names and paths as UTF-8, whatever the locale. Under {@code LC_ALL=C} the JDK
 * cannot turn a string with accents into a path, nor back; only its file URIs carry exact bytes.
 */
public final class Utf8Paths {
  private static final boolean NAMES_ARE_BYTES = File.separatorChar == '/';

  private Utf8Paths() {}

  /** Like {@link Path#resolve(String)}, for a name that {@link FileNames} accepts. */
  public static Path resolve(Path directory, String name) {
    return isAscii(name) || !NAMES_ARE_BYTES
        ? directory.resolve(name)
        : resolve(directory, name.getBytes(UTF_8));
  }

  /** Resolves a relative name given as the kernel's bytes, which need not be text at all. */
  public static Path resolve(Path directory, byte[] name) {
    StringBuilder uri = new StringBuilder("file:///");
    for (byte b : name) {
      uri.append(b == '/' ? "/" : "%" + HexFormat.of().toHexDigits(b));
    }
    Path rooted = Path.of(URI.create(uri.toString()));
    return directory.resolve(rooted.subpath(0, rooted.getNameCount()));
  }

  /** Returns the name of a file below a directory, with slashes, or null if it is not UTF-8. */
  public static @Nullable String relativeName(Path directory, Path file) {
    Path relative = directory.relativize(file);
    String text = relative.toString();
    if (isAscii(text) || !NAMES_ARE_BYTES) {
      return text.replace(File.separatorChar, '/');
    }
    byte[] bytes = bytes(file);
    int start = bytes.length;
    for (int slashes = 0; slashes < relative.getNameCount(); ) {
      slashes += bytes[--start] == '/' ? 1 : 0;
    }
    return decode(ByteBuffer.wrap(bytes, start + 1, bytes.length - start - 1));
  }

  /** Returns the text of the bytes, or null if they are not UTF-8. */
  public static @Nullable String decode(ByteBuffer bytes) {
    try {
      return UTF_8.newDecoder().decode(bytes).toString();
    } catch (CharacterCodingException e) {
      return null;
    }
  }

  /** Returns the absolute path as the kernel sees it. */
  static byte[] bytes(Path path) {
    String text = path.toAbsolutePath().toString();
    if (isAscii(text)) {
      return text.getBytes(US_ASCII);
    }
    String escaped = path.toUri().getRawPath();
    int end = escaped.length() - (escaped.endsWith("/") ? 1 : 0);
    ByteArrayOutputStream out = new ByteArrayOutputStream(end);
    for (int i = 0; i < end; ) {
      boolean escape = escaped.charAt(i) == '%';
      out.write(escape ? HexFormat.fromHexDigits(escaped, i + 1, i + 3) : escaped.charAt(i));
      i += escape ? 3 : 1;
    }
    return out.toByteArray();
  }

  private static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= 0x80) {
        return false;
      }
    }
    return true;
  }
}
