package org.evencast.common.keys;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.FileNames;

/**
 * Reads and writes key files. A private one holds both halves as PEM. A public one holds one key a
 * line, each with an optional remark. No message quotes a file's content.
 */
public final class KeyFiles {
  /** Some 100,000 public keys with their remarks. */
  static final int MAX_BYTES = 16 << 20;

  private static final String PRIVATE = "PRIVATE KEY";
  private static final String PUBLIC = "PUBLIC KEY";

  /** How the Base64 of a PKCS #8 key of either type begins. */
  private static final String PRIVATE_START = "MC4CAQAw";

  private KeyFiles() {}

  /** Makes a key pair in two new files, and returns the public one's path. */
  public static Path create(Path file, OwnKey key) throws IOException {
    String name = file.getFileName().toString().replaceFirst("\\.key$", "");
    Path publicFile = file.resolveSibling(name + ".pub");
    if (Files.exists(publicFile)) {
      throw new FileAlreadyExistsException(publicFile.toString());
    }
    String text = key.identity().text();
    writePrivately(file, pair(key.pkcs8(), key.identity()).getBytes(US_ASCII));
    Files.writeString(
        publicFile, text + " " + FileNames.printable(name) + "\n", StandardOpenOption.CREATE_NEW);
    return publicFile;
  }

  /** Writes and flushes a new file, which at no moment can be read by anyone but its owner. */
  public static void writePrivately(Path file, byte[] content) throws IOException {
    if (isPosix(file)) {
      Files.createFile(
          file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    } else {
      Files.createFile(file);
    }
    Files.write(file, content, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
  }

  /** Throws {@link IllegalArgumentException} with the file's name and what to do. */
  public static OwnKey readPrivate(Path file, KeyType type) {
    try {
      OwnKey key = parsePrivate(read(file), type);
      if (isPosix(file)
          && Files.getPosixFilePermissions(file).contains(PosixFilePermission.OTHERS_READ)) {
        throw new IllegalArgumentException(
            "every user can read this private key; run chmod 600 on it");
      }
      return key;
    } catch (IOException e) {
      throw new IllegalArgumentException(DiskErrors.describe(file, e), e);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(file + ": " + e.getMessage(), e);
    }
  }

  static OwnKey parsePrivate(String text, KeyType type) {
    String secret = block(text, PRIVATE);
    Identity identity = Identity.parse(block(text, PUBLIC), type);
    try {
      return OwnKey.decode(type, Base64.getDecoder().decode(secret), identity);
    } catch (GeneralSecurityException | RuntimeException e) {
      // The JDK's DER parser throws unchecked exceptions too, and their text may quote the key.
      throw new IllegalArgumentException("this private key is damaged");
    }
  }

  /** Reads a public file's keys. Each line that is not one goes to {@code faults}. */
  public static List<Identity> readPublic(Path file, KeyType type, Consumer<String> faults)
      throws IOException {
    return List.copyOf(readRemarked(file, type, faults).keySet());
  }

  /** As {@link #readPublic}, with the remark that follows each key, which may be empty. */
  public static Map<Identity, String> readRemarked(Path file, KeyType type, Consumer<String> faults)
      throws IOException {
    return parsePublic(read(file), type, fault -> faults.accept(file + ":" + fault));
  }

  static Map<Identity, String> parsePublic(String text, KeyType type, Consumer<String> faults) {
    Map<Identity, String> keys = new LinkedHashMap<>();
    if (text.contains("BEGIN " + PRIVATE)) {
      faults.accept("1: this is a private key; give its .pub file instead");
      return keys;
    }
    int number = 0;
    for (Iterator<String> lines = text.lines().iterator(); lines.hasNext(); ) {
      String line = lines.next().strip();
      number++;
      if (!line.isEmpty() && !line.startsWith("#") && !line.startsWith("-----")) {
        try {
          String[] parts = line.split("[\\s#]+", 2);
          keys.putIfAbsent(Identity.parse(parts[0], type), parts.length > 1 ? parts[1] : "");
        } catch (IllegalArgumentException e) {
          faults.accept(number + ": " + e.getMessage());
        }
      }
    }
    return keys;
  }

  /** Reads a setting that is a server's public key, or the path of a file of them. */
  public static List<Identity> trusted(String setting, Function<String, Path> resolve) {
    if (setting.strip().startsWith(Identity.TEXT_START)) {
      return List.of(Identity.parse(setting.strip().split("\\s", 2)[0], KeyType.SERVER));
    }
    Path file = path(setting, resolve);
    try {
      List<Identity> keys =
          readPublic(
              file,
              KeyType.SERVER,
              fault -> {
                throw new IllegalArgumentException(fault);
              });
      if (keys.isEmpty()) {
        throw new IllegalArgumentException(file + " holds no key");
      }
      return keys;
    } catch (IOException e) {
      throw new IllegalArgumentException(DiskErrors.describe(file, e), e);
    }
  }

  /** Reads a setting that names a file. A key pasted in its place must not be quoted as a name. */
  public static Path path(String setting, Function<String, Path> resolve) {
    if (setting.contains(PRIVATE_START) || setting.contains(Identity.TEXT_START)) {
      throw new IllegalArgumentException("give the path of a key file here, not its content");
    }
    return resolve.apply(setting);
  }

  /** Keys are ASCII, so leaving out byte order marks and NULs reads UTF-8 and UTF-16 alike. */
  private static String read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw new IOException("a key file has at most 16 MiB");
      }
      return new String(bytes, ISO_8859_1).replaceAll("[\\x00\\xef\\xbb\\xbf\\xfe\\xff]", "");
    }
  }

  private static String block(String text, String label) {
    Matcher matcher = Pattern.compile("-----BEGIN " + label + "-----([^-]*)-----END").matcher(text);
    if (!matcher.find()) {
      throw new IllegalArgumentException(
          "this is not a private key file as evencast keygen writes it");
    }
    return matcher.group(1).replaceAll("\\s", "");
  }

  static String pair(byte[] pkcs8, Identity identity) {
    return pem(PRIVATE, Base64.getEncoder().encodeToString(pkcs8)) + pem(PUBLIC, identity.text());
  }

  private static String pem(String label, String base64) {
    return "-----BEGIN " + label + "-----\n" + base64 + "\n-----END " + label + "-----\n";
  }

  private static boolean isPosix(Path file) {
    return file.getFileSystem().supportedFileAttributeViews().contains("posix");
  }
}
