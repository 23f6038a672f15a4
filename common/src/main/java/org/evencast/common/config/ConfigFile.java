package org.evencast.common.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.common.units.ByteSize;
import org.tomlj.Toml;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;

/** Opens a TOML file, however an editor saved it. */
public final class ConfigFile {
  /** Room for thousands of commented channels. */
  static final int MAX_BYTES = 1_000_000;

  private static final int VERSION = 1;
  private static final Pattern UNQUOTED =
      Pattern.compile("\\s*([\\w-]+)\\s*[=:]\\s*([^\"'#\\s][^\"'#]{0,200}).*");

  private ConfigFile() {}

  /**
   * Reads a file and returns its top level. Ask it for every setting, then call {@link
   * Section#rejectUnknownKeys}.
   *
   * @throws ConfigException if the file is unreadable, is not TOML or is for a newer version
   */
  public static Section load(Path file) {
    return parse(decode(read(file)), file);
  }

  /** As {@link #load}, for text that is treated as the content of {@code file}. */
  public static Section parse(String text, Path file) {
    TomlParseResult toml;
    try {
      toml = Toml.parse(text);
    } catch (StackOverflowError e) {
      throw new ConfigException(file, 0, "lists or tables are nested too deeply");
    }
    if (toml.hasErrors()) {
      TomlParseError error = toml.errors().get(0);
      int line = error.position().line();
      String source = text.lines().skip(line - 1L).findFirst().orElse("");
      throw new ConfigException(file, line, explain(String.valueOf(error.getMessage()), source));
    }
    Section top = new Section(TableKeys.top(file, toml));
    int version = top.integer("version", VERSION, 1, Integer.MAX_VALUE);
    if (version > VERSION) {
      throw top.error(
          "version",
          "this file is in format %d, but this Evencast reads only format %d; upgrade it"
              .formatted(version, VERSION));
    }
    return top;
  }

  /**
   * The text of another program's settings, within the same limit. A line that is not UTF-8 is read
   * as Windows' superset of Latin-1.
   */
  public static String readForeign(Path file) {
    byte[] bytes = read(file);
    if (!charsetOf(bytes).equals(UTF_8)) {
      return decode(bytes);
    }
    StringBuilder text = new StringBuilder();
    for (String line : new String(bytes, ISO_8859_1).split("(?<=[\r\n]|\u00ef\u00bb\u00bf)", -1)) {
      byte[] raw = line.getBytes(ISO_8859_1);
      String utf8 = new String(raw, UTF_8);
      text.append(
          utf8.contains("\ufffd") ? new String(raw, Charset.forName("windows-1252")) : utf8);
    }
    return decode(text.toString().getBytes(UTF_8));
  }

  private static byte[] read(Path file) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new ConfigException(
            file, 0, "a configuration file holds at most " + new ByteSize(MAX_BYTES));
      }
      return bytes;
    } catch (NoSuchFileException e) {
      throw new ConfigException(file, 0, "no such file");
    } catch (AccessDeniedException e) {
      throw new ConfigException(file, 0, "permission denied");
    } catch (IOException e) {
      throw new ConfigException(file, 0, "cannot be read: " + e.getMessage());
    }
  }

  /**
   * Bytes of a legacy encoding become U+FFFD: harmless in a comment, and refused in a value, where
   * a guess would name the wrong directory.
   */
  private static String decode(byte[] bytes) {
    return new String(bytes, charsetOf(bytes))
        .replaceAll("\r+\n|\r", "\n")
        .replaceAll("(?m)^\uFEFF+", "") // Also where files were concatenated.
        .replaceFirst("\\x1a\\s*\\z", ""); // DOS's end-of-file mark.
  }

  private static Charset charsetOf(byte[] bytes) {
    if (bytes.length < 2) {
      return UTF_8;
    }
    int mark = (bytes[0] & 0xff) << 8 | (bytes[1] & 0xff);
    if (mark == 0xfeff || mark == 0xfffe) {
      return UTF_16;
    }
    // TOML begins with an ASCII character, half of which is zero in UTF-16.
    return bytes[0] == 0 ? UTF_16BE : bytes[1] == 0 ? UTF_16LE : UTF_8;
  }

  /** Puts the commonest slips in plain words; the parser's own name only what it expected. */
  private static String explain(String message, String line) {
    if (message.contains("previously defined")) {
      return message;
    }
    if (line.matches("[^#\"]*[\u2018\u2019\u201c\u201d\u201e].*")) {
      return "use straight quotes (\"), not typographic ones";
    }
    if (line.matches("[^#\"]*[\u00a0\u202f\u200b].*")) {
      return "this line holds a no-break or zero-width space; type it again with plain spaces";
    }
    if (message.contains("escape")) {
      return message + "; put text with backslashes in 'single quotes'";
    }
    Matcher unquoted = UNQUOTED.matcher(line);
    if (unquoted.matches() && !unquoted.group(2).matches("(\\{.*|\\[(?![\\p{XDigit}:]+]:).*)")) {
      String value = unquoted.group(2).strip();
      // A URL may hold a password.
      return "write this as %s = \"%s\""
          .formatted(
              unquoted.group(1),
              line.matches("(?i).*(://.*@|password|postgres).*") ? "..." : value);
    }
    return "not valid TOML: " + message;
  }
}
