package org.evencast.common.keys;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import org.evencast.wire.Norm;
import org.evencast.wire.WireWriter;
import org.jspecify.annotations.Nullable;

/**
 * The body of a restricted channel's catch-up answer: a salt and the plain length, then chunks that
 * each have a tag. Every tag covers that length and the request's path, so no part can be cut off,
 * moved or passed off as the answer to another request.
 */
public final class SealedBody {
  private static final int CHUNK = 16_384;
  private static final int SEALED_CHUNK = CHUNK + Gcm.TAG_BYTES;
  private static final int HEAD = Gcm.SALT_BYTES + Long.BYTES;
  private static final String PURPOSE = "catch-up";

  /** Reads plain bytes into the start of a buffer. */
  @FunctionalInterface
  public interface Source {
    void read(long offset, byte[] buffer, int length) throws IOException;
  }

  private final Source source;
  private final long plainLength;
  private final byte[] path;
  private final Gcm gcm;
  private final byte[] head;
  private final byte[] plain = new byte[CHUNK];
  private ByteBuffer pending;
  private long chunks;

  /** Each answer has a salt of its own. {@code path} is what {@link #path} gave the station. */
  public SealedBody(SharedKey key, String path, Source source, long plainLength) {
    byte[] salt = Secret.randomBytes(Gcm.SALT_BYTES);
    this.source = source;
    this.plainLength = plainLength;
    this.path = path.getBytes(UTF_8);
    gcm = new Gcm(key, salt, PURPOSE);
    head = new WireWriter().raw(salt).fixed(plainLength, Long.BYTES).toBytes();
    pending = ByteBuffer.wrap(head);
  }

  /**
   * The path, below a stream's, of the sealed form of a page. The range is a part of it, so that a
   * cache needs to know nothing of the cipher.
   *
   * @param range the first and last byte, such as "100-199"; null for all
   */
  public static String path(SharedKey key, String page, @Nullable String range) {
    return "sealed/%012x/%s/%s".formatted(key.id(), page, range == null ? "all" : range);
  }

  public long length() {
    return HEAD + plainLength + Gcm.TAG_BYTES * chunksOf(plainLength);
  }

  /** Writes the next bytes of the sealed body to the start of {@code buffer}. */
  public void readNext(byte[] buffer, int length) throws IOException {
    for (int done = 0; done < length; ) {
      if (!pending.hasRemaining()) {
        int bytes = chunkBytes(plainLength, chunks);
        source.read(chunks * CHUNK, plain, bytes);
        pending =
            ByteBuffer.wrap(crypt(gcm, Cipher.ENCRYPT_MODE, chunks++, head, path, plain, bytes));
      }
      int step = Math.min(length - done, pending.remaining());
      pending.get(buffer, done, step);
      done += step;
    }
  }

  /** The plain bytes of a sealed body. It yields none before checking them. */
  public static InputStream open(SharedKey key, String path, InputStream sealed) {
    return new Opened(key, path.getBytes(UTF_8), sealed);
  }

  /** Even an empty body has one, for its tag. */
  private static long chunksOf(long plainLength) {
    return Math.max(0, plainLength - 1) / CHUNK + 1;
  }

  private static int chunkBytes(long plainLength, long chunk) {
    return (int) Math.min(CHUNK, plainLength - chunk * CHUNK);
  }

  private static byte[] crypt(
      Gcm gcm, int mode, long chunk, byte[] head, byte[] path, byte[] bytes, int length)
      throws IOException {
    try {
      Cipher cipher = gcm.begin(mode, chunk);
      cipher.updateAAD(head);
      cipher.updateAAD(path);
      return cipher.doFinal(bytes, 0, length);
    } catch (AEADBadTagException e) {
      throw new IOException("the answer is not authentic", e);
    } catch (GeneralSecurityException e) {
      throw Secret.unavailable(e);
    }
  }

  private static final class Opened extends InputStream {
    private final SharedKey key;
    private final byte[] path;
    private final InputStream sealed;
    private final byte[] head = new byte[HEAD];
    private final byte[] chunk = new byte[SEALED_CHUNK];
    private @Nullable Gcm gcm;
    private ByteBuffer pending = ByteBuffer.allocate(0);
    private long chunks;

    Opened(SharedKey key, byte[] path, InputStream sealed) {
      this.key = key;
      this.path = path;
      this.sealed = sealed;
    }

    @Override
    public int read() throws IOException {
      return fill() ? pending.get() & 0xff : -1;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      if (length > 0 && !fill()) {
        return -1;
      }
      int step = Math.min(length, pending.remaining());
      pending.get(buffer, offset, step);
      return step;
    }

    @Override
    public void close() throws IOException {
      sealed.close();
    }

    private boolean fill() throws IOException {
      if (gcm == null) {
        readFully(head, HEAD);
        gcm = new Gcm(key, Arrays.copyOf(head, Gcm.SALT_BYTES), PURPOSE);
      }
      long plainLength = Norm.get(head, Gcm.SALT_BYTES, Long.BYTES) & Long.MAX_VALUE;
      if (!pending.hasRemaining() && chunks < chunksOf(plainLength)) {
        int bytes = chunkBytes(plainLength, chunks) + Gcm.TAG_BYTES;
        readFully(chunk, bytes);
        pending =
            ByteBuffer.wrap(crypt(gcm, Cipher.DECRYPT_MODE, chunks, head, path, chunk, bytes));
        chunks++;
      }
      return pending.hasRemaining();
    }

    private void readFully(byte[] buffer, int length) throws IOException {
      if (sealed.readNBytes(buffer, 0, length) < length) {
        throw new EOFException("the answer ends early");
      }
    }
  }
}
