package org.evencast.bench.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.evencast.adapters.s3.S3Bucket;
import org.evencast.bench.cases.Offer;
import org.evencast.cli.demo.Berth;
import org.evencast.cli.demo.LocalMinio;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.BucketAddress;
import org.evencast.common.bucket.BucketException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A real MinIO that is away, hung, full or refusing. It has TLS, so no signature covers a body. */
@Tag("lab")
class MinioFaultsTest {
  private static final Bucket.Source ANY_BYTES = (offset, buffer, at, length) -> {};

  @TempDir private static Path directory;
  private static Berth.Tls tls;
  private static LocalMinio minio;

  private final Bucket bucket = open(LocalMinio.BUCKET);

  /** A command prefix that gives MinIO a new drive of this size, which ends with it. */
  static List<String> onDriveOf(String size, Berth berth) throws IOException {
    Path drive = Files.createDirectories(LocalMinio.drive(berth));
    String script = "mount -t tmpfs -o size=" + size + " drive \"$0\"; exec \"$@\"";
    return List.of("unshare", "--mount", "sh", "-ec", script, drive.toString());
  }

  @BeforeAll
  static void startMinio() throws IOException {
    tls = SelfSigned.forAddresses(directory, "127.0.0.1");
    Berth berth = Berth.onLoopback(directory).with(tls);
    minio = LocalMinio.create(berth.behind(onDriveOf("100m", berth)));
  }

  @AfterAll
  static void stopMinio() throws IOException {
    AwsProperties.clear();
    minio.close();
  }

  @BeforeEach
  void trustIt() throws IOException {
    AwsProperties.set(directory, minio.secretKey(), "ca_bundle = " + tls.certificate());
  }

  @AfterEach
  void closeBucket() {
    bucket.close();
  }

  @Test
  void saysThatItIsAwayAndGoesOnOnceItIsBack() throws IOException {
    bucket.put("object", 1, ANY_BYTES);
    minio.close();
    try {
      everyCallFails(bucket, "cannot connect to 127.0.0.1:");
    } finally {
      minio.start();
    }

    bucket.put("back", 1, ANY_BYTES);
    assertThat(bucket.list("back", "", 1)).hasSize(1);
  }

  @Test
  @Timeout(value = 30, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aStoreThatHangsInTheMiddleOfAWriteHoldsNoThread() throws IOException {
    AtomicInteger passes = new AtomicInteger();
    List<CompletableFuture<?>> reads = new ArrayList<>();
    Bucket.Source hanging =
        (offset, buffer, at, length) -> {
          // The first pass is for the checksum. The rest of the second overfills the sockets.
          if (offset == 0 && passes.incrementAndGet() == 2) {
            minio.process().pause();
            reads.add(
                Offer.inBackground(
                    () ->
                        fails(() -> bucket.read("hung", 0, new byte[1], 1), "no answer in time")));
          }
        };
    try {
      assertThat(fails(() -> bucket.put("hung", 16 << 20, hanging), "no answer in time"))
          .hasRootCauseMessage("Write timed out");
      reads.get(0).join();
    } finally {
      minio.process().resume();
    }

    assertThat(bucket.list("hung", "", 1)).isEmpty();
  }

  @Test
  void saysThatItIsFullAndAbortsTheUpload() throws IOException {
    fails(() -> bucket.put("huge", 200 << 20, ANY_BYTES), "full or over quota");

    assertThat(bucket.uploads("huge")).isEmpty();
    assertThat(bucket.list("huge", "", 1)).isEmpty();
  }

  @Test
  void theStoreRefusesBytesThatDoNotMatchTheirChecksum() throws IOException {
    AtomicInteger reads = new AtomicInteger();
    Bucket.Source changing =
        (offset, buffer, at, length) ->
            Arrays.fill(buffer, at, at + length, (byte) reads.incrementAndGet());

    fails(() -> bucket.put("damaged", 1_000, changing), "do not match their checksum");
    fails(() -> bucket.put("damaged", 17 << 20, changing), "do not match their checksum");
    assertThat(bucket.list("damaged", "", 1)).isEmpty();
  }

  @Test
  void anAbsentBucketIsNotAnAbsentObject() {
    try (Bucket absent = open("absent")) {
      everyCallFails(absent, "no such bucket: absent");
    }
  }

  @Test
  void saysThatTheCredentialsAreWrong() {
    System.setProperty("aws.secretAccessKey", "not-" + minio.secretKey());

    everyCallFails(bucket, "access denied");
  }

  @Test
  void saysThatThereAreNoCredentials() {
    System.clearProperty("aws.secretAccessKey");

    everyCallFails(bucket, "no credentials");
  }

  @Test
  void refusesACertificateFromAnUnknownAuthority() throws IOException {
    AwsProperties.set(directory, minio.secretKey(), "");

    everyCallFails(bucket, "certificate not trusted");
  }

  private static Bucket open(String name) {
    return S3Bucket.open(new BucketAddress(name, "evencast/", minio.endpoint()));
  }

  private static void everyCallFails(Bucket bucket, String words) {
    fails(() -> bucket.put("object", 1, ANY_BYTES), words);
    fails(() -> bucket.put("object", 4 << 20, ANY_BYTES), words);
    fails(() -> bucket.put("object", 20 << 20, ANY_BYTES), words);
    fails(() -> bucket.read("object", 0, new byte[1], 1), words);
    fails(() -> bucket.list("", "", 1), words);
    fails(() -> bucket.delete(List.of("object")), words);
    fails(() -> bucket.uploads(""), words);
    fails(() -> bucket.abort(new Bucket.Upload("object", "id")), words);
  }

  private static Throwable fails(ThrowingCallable call, String words) {
    return assertThatThrownBy(call)
        .isInstanceOf(BucketException.class)
        .hasMessageContaining(words)
        .hasMessageNotContaining(minio.secretKey())
        .actual();
  }
}
