package org.evencast.client.handoff;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.evencast.client.settings.BucketTarget;
import org.evencast.client.staging.Mounts;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.BucketException;
import org.evencast.common.host.Host;
import org.evencast.common.host.Worker;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Uploads files to a bucket, each with its SHA-256 in the object's metadata. */
final class BucketUploads implements Carrier {
  private static final Logger LOG = LoggerFactory.getLogger(BucketUploads.class);

  /** S3's limit. */
  private static final int MOST_KEY_BYTES = 1024;

  /** S3's least part. No smaller file can have gone in parts. */
  private static final long LEAST_PART_BYTES = 5 << 20;

  private final BucketTarget target;
  private final Bucket bucket;
  private final FileSystem files;
  private final Mounts mounts;
  private final Worker worker;

  BucketUploads(Host host, BucketTarget target, FileSystem files, Mounts mounts)
      throws IOException {
    this.target = target;
    this.files = files;
    this.mounts = mounts;
    bucket = host.services().bucket(target.bucket());
    worker = host.newWorker("upload", target.concurrency());
  }

  @Override
  public Worker worker() {
    return worker;
  }

  @Override
  public int concurrency() {
    return target.concurrency();
  }

  @Override
  public CompletableFuture<CarryResult> carry(OwedFile file) throws IOException {
    String key = file.fill(target.prefix(), name -> name) + file.name();
    if (key.getBytes(UTF_8).length > MOST_KEY_BYTES) {
      throw new IOException("its key would be longer than S3's " + MOST_KEY_BYTES + " bytes");
    }
    String sha256;
    try (DeliveredContent content = new DeliveredContent(file, files, mounts)) {
      sha256 = content.sha256().hex();
      bucket.put(key, file.size(), Map.of("sha256", sha256), content);
    }
    if (file.size() > LEAST_PART_BYTES) {
      abortEarlierTries(key);
    }
    return completedFuture(new CarryResult(CarryResult.Verdict.DONE, "", sha256));
  }

  @Override
  public void close() {
    worker.close();
    bucket.close();
  }

  /** The parts of an upload that a crash or an outage cut short would take room for ever. */
  private void abortEarlierTries(String key) {
    try {
      for (Bucket.Upload upload : bucket.uploads(key)) {
        if (upload.key().equals(key)) {
          bucket.abort(upload);
        }
      }
    } catch (BucketException e) {
      LOG.debug("Cannot clear unfinished uploads of {}: {}", key, e.getMessage());
    }
  }
}
