package org.evencast.adapters.s3;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.evencast.common.bucket.Bucket;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.ChecksumAlgorithm;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.UploadPartResponse;

/**
 * Writes one object, in parts if it is large. The SDK reads each request's bytes twice: once for
 * the CRC-32C in its header, which the store checks, and once to send them.
 */
final class ObjectUpload {
  /** Above S3's least, 5 MiB. A failed request then costs half a second at 300 Mb/s. */
  private static final long USUAL_PART_BYTES = 16 << 20;

  private static final int MOST_PARTS = 10_000;

  /** The SDK asks for 4 kB at a time, which would be a system call each. */
  private static final int BUFFER_BYTES = 128 << 10;

  private final S3Client client;
  private final String bucket;
  private final String key;
  private final long size;
  private final Map<String, String> metadata;
  private final Bucket.Source source;
  private @Nullable Exception sourceFailure;

  ObjectUpload(
      S3Client client,
      String bucket,
      String key,
      long size,
      Map<String, String> metadata,
      Bucket.Source source) {
    this.client = client;
    this.bucket = bucket;
    this.key = key;
    this.size = size;
    this.metadata = metadata;
    this.source = source;
  }

  static long partBytes(long size) {
    return Math.max(USUAL_PART_BYTES, (size + MOST_PARTS - 1) / MOST_PARTS);
  }

  void run() {
    if (size <= USUAL_PART_BYTES) {
      client.putObject(
          request ->
              request
                  .bucket(bucket)
                  .key(key)
                  .metadata(metadata)
                  .checksumAlgorithm(ChecksumAlgorithm.CRC32_C),
          body(0, size));
    } else {
      runInParts();
    }
  }

  /** Throws what the source threw, if it did. The SDK makes that look like the network's fault. */
  void throwSourceFailure() throws IOException {
    if (sourceFailure instanceof IOException failure) {
      throw failure;
    }
    if (sourceFailure instanceof RuntimeException failure) {
      throw failure;
    }
  }

  private void runInParts() {
    String id =
        client
            .createMultipartUpload(
                request ->
                    request
                        .bucket(bucket)
                        .key(key)
                        .metadata(metadata)
                        .checksumAlgorithm(ChecksumAlgorithm.CRC32_C))
            .uploadId();
    try {
      List<CompletedPart> parts = new ArrayList<>();
      long partBytes = partBytes(size);
      for (long from = 0; from < size; from += partBytes) {
        parts.add(sendPart(id, parts.size() + 1, body(from, Math.min(size, from + partBytes))));
      }
      client.completeMultipartUpload(
          request ->
              request
                  .bucket(bucket)
                  .key(key)
                  .uploadId(id)
                  .multipartUpload(all -> all.parts(parts)));
    } catch (RuntimeException e) {
      try {
        client.abortMultipartUpload(request -> request.bucket(bucket).key(key).uploadId(id));
      } catch (RuntimeException alsoFailed) {
        e.addSuppressed(alsoFailed); // The upload stays in the listing, for retention to abort.
      }
      throw e;
    }
  }

  private CompletedPart sendPart(String id, int number, RequestBody body) {
    UploadPartResponse sent =
        client.uploadPart(
            request ->
                request
                    .bucket(bucket)
                    .key(key)
                    .uploadId(id)
                    .partNumber(number)
                    .checksumAlgorithm(ChecksumAlgorithm.CRC32_C),
            body);
    return CompletedPart.builder()
        .partNumber(number)
        .eTag(sent.eTag())
        .checksumCRC32C(sent.checksumCRC32C())
        .build();
  }

  private RequestBody body(long from, long to) {
    return RequestBody.fromContentProvider(
        () -> new RangeStream(from, to), to - from, "application/octet-stream");
  }

  private final class RangeStream extends InputStream {
    private final long end;
    private final byte[] buffer;
    private long offset;
    private int taken;
    private int filled;

    RangeStream(long from, long to) {
      offset = from;
      end = to;
      buffer = new byte[(int) Math.min(BUFFER_BYTES, to - from)];
    }

    @Override
    public int read() throws IOException {
      return fill() ? buffer[taken++] & 0xff : -1;
    }

    @Override
    public int read(byte[] into, int at, int length) throws IOException {
      if (!fill()) {
        return length == 0 ? 0 : -1;
      }
      int count = Math.min(length, filled - taken);
      System.arraycopy(buffer, taken, into, at, count);
      taken += count;
      return count;
    }

    private boolean fill() throws IOException {
      throwSourceFailure(); // A retry must not ask a source that has failed.
      if (taken == filled && offset < end) {
        int count = (int) Math.min(buffer.length, end - offset);
        try {
          source.read(offset, buffer, 0, count);
        } catch (IOException | RuntimeException e) {
          sourceFailure = e;
          throw e;
        }
        offset += count;
        taken = 0;
        filled = count;
      }
      return taken < filled;
    }
  }
}
