package org.evencast.adapters.s3;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.BucketAddress;
import org.evencast.common.bucket.BucketException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.DeleteObjectsResponse;
import software.amazon.awssdk.services.s3.model.EncodingType;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.ListMultipartUploadsRequest;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Request;
import software.amazon.awssdk.services.s3.model.MultipartUpload;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;

/** A bucket in S3, or in a store that speaks its protocol, through the AWS SDK. */
public final class S3Bucket implements Bucket {
  /** The most keys that S3 lists in one answer, or deletes in one request. */
  private static final int PAGE = 1_000;

  private final BucketAddress address;
  private final S3Failures failures;
  private @Nullable S3Connection connection;
  private boolean closed;

  private S3Bucket(BucketAddress address) {
    this.address = address;
    failures = new S3Failures(address);
  }

  /** Touches nothing yet. The first call looks for the region, certificates and credentials. */
  public static Bucket open(BucketAddress address) {
    return new S3Bucket(address);
  }

  @Override
  public void put(String key, long size, Map<String, String> metadata, Source source)
      throws IOException {
    ObjectUpload upload =
        new ObjectUpload(client(), address.bucket(), full(key), size, metadata, source);
    try {
      upload.run();
    } catch (RuntimeException e) {
      upload.throwSourceFailure();
      if (S3Failures.brokeOff(e)) {
        // A store that refuses a body half way resets the connection, and its answer is lost.
        // A listing fails with the true cause, unless that concerns only writes.
        list(key, "", 1);
        throw failures.brokenWrite(e);
      }
      throw failures.explain(e);
    }
  }

  @Override
  public void read(String key, long offset, byte[] buffer, int length) throws IOException {
    String range = offset + "-" + (offset + length - 1);
    GetObjectRequest request =
        GetObjectRequest.builder()
            .bucket(address.bucket())
            .key(full(key))
            .range("bytes=" + range)
            .build();
    S3Client client = client();
    boolean whole;
    try (ResponseInputStream<GetObjectResponse> body = client.getObject(request)) {
      whole = readRange(body, offset, buffer, length);
    } catch (IOException | RuntimeException e) {
      if (S3Failures.hasCode(e, "NoSuchKey")) {
        throw new NoSuchFileException(key, null, "the bucket has no such object");
      }
      if (!S3Failures.hasCode(e, "InvalidRange")) {
        throw failures.explain(e);
      }
      whole = false;
    }
    if (!whole) {
      throw new NoSuchFileException(key, null, "the object ends before bytes " + range + " do");
    }
  }

  /** False if the object ends within the range, for which S3 sends the bytes that there are. */
  private static boolean readRange(
      ResponseInputStream<GetObjectResponse> body, long offset, byte[] buffer, int length)
      throws IOException {
    try {
      String range = body.response().contentRange();
      long size = body.response().contentLength();
      if (size > length
          || (range == null ? offset > 0 : !range.startsWith("bytes " + offset + "-"))) {
        throw new BucketException("the store sent other bytes than were asked for", null);
      }
      if (body.readNBytes(buffer, 0, (int) size) < size) {
        throw new BucketException("the store's answer broke off", null);
      }
      return size == length;
    } catch (IOException e) {
      body.abort(); // Closing it would wait for the rest.
      throw e;
    }
  }

  @Override
  public List<Item> list(String prefix, String after, int most) throws BucketException {
    ListObjectsV2Request request =
        ListObjectsV2Request.builder()
            .bucket(address.bucket())
            .prefix(full(prefix))
            // MinIO refuses to start after a key that lacks the prefix.
            .startAfter(!after.isEmpty() && after.startsWith(prefix) ? full(after) : null)
            .encodingType(EncodingType.URL)
            .maxKeys(Math.min(most, PAGE))
            .build();
    if (!after.startsWith(prefix) && sortsAfter(after, prefix)) {
      return List.of();
    }
    S3Client client = client();
    try {
      // A page may be short, or even empty, while more follow. The paginator goes on.
      List<Item> items = new ArrayList<>();
      var objects = client.listObjectsV2Paginator(request).contents().iterator();
      while (items.size() < most && objects.hasNext()) {
        var object = objects.next();
        items.add(new Item(relative(object.key()), object.size()));
      }
      return items;
    } catch (RuntimeException e) {
      throw failures.explain(e);
    }
  }

  /** S3 sorts keys by their bytes in UTF-8. */
  private static boolean sortsAfter(String key, String other) {
    return Arrays.compareUnsigned(key.getBytes(UTF_8), other.getBytes(UTF_8)) > 0;
  }

  @Override
  public void delete(List<String> keys) throws BucketException {
    for (int from = 0; from < keys.size(); from += PAGE) {
      deletePage(keys.subList(from, Math.min(keys.size(), from + PAGE)));
    }
  }

  private void deletePage(List<String> keys) throws BucketException {
    List<ObjectIdentifier> objects =
        keys.stream().map(key -> ObjectIdentifier.builder().key(full(key)).build()).toList();
    S3Client client = client();
    DeleteObjectsResponse response;
    try {
      response =
          client.deleteObjects(
              request ->
                  request.bucket(address.bucket()).delete(all -> all.objects(objects).quiet(true)));
    } catch (RuntimeException e) {
      throw failures.explain(e);
    }
    // The request succeeds as a whole even if no key could be deleted.
    for (S3Error error : response.errors()) {
      if (!"NoSuchKey".equals(error.code())) {
        throw new BucketException(
            "cannot delete " + error.key() + ": " + failures.refusal(error.code(), 200), null);
      }
    }
  }

  @Override
  public List<Upload> uploads(String prefix) throws BucketException {
    S3Client client = client();
    Set<Upload> found = new LinkedHashSet<>();
    try {
      addUploads(client, full(prefix), full(prefix), found);
      if (address.endpoint() != null && !full(prefix).isEmpty()) {
        // MinIO takes a prefix for a whole key, and lists other uploads only if there is none.
        addUploads(client, "", full(prefix), found);
      }
    } catch (RuntimeException e) {
      throw failures.explain(e);
    }
    return List.copyOf(found);
  }

  private void addUploads(S3Client client, String asked, String wanted, Set<Upload> found) {
    ListMultipartUploadsRequest request =
        ListMultipartUploadsRequest.builder().bucket(address.bucket()).prefix(asked).build();
    for (MultipartUpload upload : client.listMultipartUploadsPaginator(request).uploads()) {
      if (upload.key().startsWith(wanted)) {
        found.add(new Upload(relative(upload.key()), upload.uploadId()));
      }
    }
  }

  @Override
  public void abort(Upload upload) throws BucketException {
    S3Client client = client();
    try {
      client.abortMultipartUpload(
          request ->
              request.bucket(address.bucket()).key(full(upload.key())).uploadId(upload.id()));
    } catch (RuntimeException e) {
      if (!S3Failures.hasCode(e, "NoSuchUpload")) {
        throw failures.explain(e);
      }
    }
  }

  /** Calls that are under way fail. */
  @Override
  public synchronized void close() {
    closed = true;
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }

  private synchronized S3Client client() throws BucketException {
    if (closed) {
      throw new BucketException("the bucket's client is closed", null);
    }
    if (connection == null) {
      connection = S3Connection.open(address.endpoint());
    }
    return connection.client();
  }

  private String full(String key) {
    return address.prefix() + key;
  }

  private String relative(String key) {
    return key.substring(address.prefix().length());
  }
}
