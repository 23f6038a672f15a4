package org.evencast.server.cluster;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.common.bucket.Bucket;
import org.evencast.server.queue.SealedObject;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Sha256;
import org.evencast.wire.WireException;
import org.evencast.wire.WireReader;
import org.evencast.wire.WireWriter;

/**
 * How objects lie in a bucket. Each describes itself, so that a database which has lost commits
 * loses no file:
 *
 * <pre>
 * objects/ID    the bytes that travel | a description | its length, in 4 bytes
 * </pre>
 *
 * An id has 18 digits, so that keys sort as ids do.
 */
public final class BucketObjects {
  static final String PREFIX = "objects/";

  private static final Pattern KEY = Pattern.compile(PREFIX + "(\\d{18})");
  private static final int FORMAT = 1;
  private static final int LONGEST_DESCRIPTION = BundleIndex.MAX_BYTES + 4096;

  /** An object, and the channel that it is for. */
  record Described(String channel, SealedObject object) {}

  private BucketObjects() {}

  static String key(long id) {
    return String.format(Locale.ROOT, "%s%018d", PREFIX, id);
  }

  /** Empty for a key that is not ours. */
  static Optional<Long> idOf(String key) {
    Matcher matcher = KEY.matcher(key);
    return matcher.matches() ? Optional.of(Long.parseLong(matcher.group(1))) : Optional.empty();
  }

  /** Uploads an object, whose bytes {@code content} gives. */
  public static void put(Bucket bucket, String channel, SealedObject object, Bucket.Source content)
      throws IOException {
    WireWriter description =
        new WireWriter()
            .number(FORMAT)
            .text(channel)
            .text(object.name())
            .counted(object.hash().bytes())
            .signed(object.modifiedNs())
            .number(object.files())
            .number(object.expandedSize())
            .counted(requireNonNullElse(object.index(), new byte[0]))
            .number(object.firstId());
    byte[] trailer = description.fixed(description.length(), Integer.BYTES).toBytes();
    bucket.put(
        key(object.id()),
        object.size() + trailer.length,
        (offset, buffer, at, length) -> {
          int own = (int) Math.max(0, Math.min(length, object.size() - offset));
          if (own > 0) {
            content.read(offset, buffer, at, own);
          }
          if (own < length) {
            System.arraycopy(
                trailer, (int) (offset + own - object.size()), buffer, at + own, length - own);
          }
        });
  }

  /** Reads a range of an object's bytes into the start of the buffer. */
  public static void read(Bucket bucket, long id, long offset, byte[] buffer, int length)
      throws IOException {
    bucket.read(key(id), offset, buffer, length);
  }

  static Described describe(Bucket bucket, long id, long storedBytes)
      throws IOException, WireException {
    long end = storedBytes - Integer.BYTES;
    long length = end <= 0 ? 0 : readFields(bucket, id, end, Integer.BYTES).fixed(Integer.BYTES);
    if (length == 0 || length > Math.min(end, LONGEST_DESCRIPTION)) {
      throw new WireException("it does not end in a description");
    }
    WireReader reader = readFields(bucket, id, end - length, (int) length);
    if (reader.number() != FORMAT) {
      throw new WireException("its description is in another format");
    }
    String channel = reader.text();
    String name = reader.text();
    Sha256 hash = Sha256.of(reader.counted().rest());
    long modifiedNs = reader.signed();
    int files = reader.numberUpTo(BundleIndex.MAX_FILES);
    long expandedSize = reader.number();
    byte[] index = reader.counted().rest();
    long firstId = reader.hasMore() ? reader.number() : 0;
    return new Described(
        channel,
        new SealedObject(
            id,
            name,
            end - length,
            hash,
            modifiedNs,
            files,
            index.length == 0 ? null : index,
            null,
            expandedSize,
            firstId));
  }

  private static WireReader readFields(Bucket bucket, long id, long offset, int length)
      throws IOException {
    byte[] bytes = new byte[length];
    bucket.read(key(id), offset, bytes, length);
    return new WireReader(bytes);
  }
}
