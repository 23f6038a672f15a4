package org.evencast.bench.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.evencast.adapters.s3.S3Bucket;
import org.evencast.bench.cases.Offer;
import org.evencast.cli.demo.Berth;
import org.evencast.cli.demo.LocalMinio;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.BucketAddress;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.S3Client;

/** The contract on a real MinIO. Each test has a prefix of its own in the one bucket. */
@Tag("lab")
class MinioBucketTest extends BucketContract {
  private static LocalMinio minio;

  private final String prefix = UUID.randomUUID() + "/";

  @BeforeAll
  static void startMinio(@TempDir Path directory) throws IOException {
    Berth berth = Berth.onLoopback(directory);
    minio = LocalMinio.create(berth.behind(MinioFaultsTest.onDriveOf("1g", berth)));
    AwsProperties.set(directory, minio.secretKey(), "");
  }

  @AfterAll
  static void stopMinio() throws IOException {
    AwsProperties.clear();
    minio.close();
  }

  @Override
  protected Bucket openEmpty() {
    return S3Bucket.open(new BucketAddress(LocalMinio.BUCKET, prefix, minio.endpoint()));
  }

  @Override
  protected void abandonUpload(String key) {
    try (S3Client client =
        S3Client.builder()
            .endpointOverride(minio.endpoint())
            .forcePathStyle(true)
            .region(Region.US_EAST_1)
            .build()) {
      client.createMultipartUpload(request -> request.bucket(LocalMinio.BUCKET).key(prefix + key));
    }
  }

  @Test
  void servesFortyThreadsAtOnce() {
    List<CompletableFuture<Boolean>> threads = new ArrayList<>();
    for (int i = 0; i < 40; i++) {
      String key = "object" + i;
      byte[] content = content(300_000 + i);
      threads.add(
          Offer.inBackground(
              () -> {
                put(key, content);
                return Arrays.equals(read(key, 0, content.length), content);
              }));
    }

    assertThat(threads).extracting(CompletableFuture::join).containsOnly(true);
  }
}
