package org.evencast.adapters.s3;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import org.evencast.common.bucket.BucketAddress;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class S3FailuresTest {
  private final S3Failures failures =
      new S3Failures(new BucketAddress("products", "", URI.create("https://minio.example.org")));

  /** Which of them a write gets depends on when the room ends, so no lab test meets them all. */
  @ParameterizedTest
  @CsvSource({
    "XMinioStorageFull, 507",
    "XMinioAdminBucketQuotaExceeded, 400",
    "IncompleteBody, 400"
  })
  void namesAFullStoreByEachOfItsAnswers(String code, int status) {
    assertThat(failures.refusal(code, status)).contains("full or over quota", code);
  }
}
