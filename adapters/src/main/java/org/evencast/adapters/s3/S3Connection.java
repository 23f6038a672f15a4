package org.evencast.adapters.s3;

import java.net.URI;
import java.time.Duration;
import org.evencast.common.bucket.BucketException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsCredentials;
import software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.SdkHttpClient;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.retries.DefaultRetryStrategy;
import software.amazon.awssdk.retries.api.BackoffStrategy;
import software.amazon.awssdk.retries.api.RetryStrategy;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;

/** The SDK's client with our time limits, and the parts of it that it does not close itself. */
record S3Connection(S3Client client, SdkHttpClient http, DefaultCredentialsProvider credentials)
    implements AutoCloseable {
  private static final Duration CONNECT_LIMIT = Duration.ofSeconds(3);
  private static final Duration PROGRESS_LIMIT = Duration.ofSeconds(5);
  private static final Duration RETRY_DELAY = Duration.ofMillis(50);

  /** More than a server has threads that call, so that none waits for a connection. */
  private static final int CONNECTIONS = 64;

  /** S3 closes a connection that has been idle for about 20 s. */
  private static final Duration IDLE_LIMIT = Duration.ofSeconds(15);

  /** Asking first costs a round trip, but a refusal then comes as an answer, not as a reset. */
  private static final long ASK_FIRST_BYTES = 256 << 10;

  static S3Connection open(@Nullable URI endpoint) throws BucketException {
    AwsSettings settings = new AwsSettings();
    Region region = settings.region(endpoint == null);
    SdkHttpClient http = http(settings);
    DefaultCredentialsProvider credentials = DefaultCredentialsProvider.builder().build();
    try {
      S3Client client =
          S3Client.builder()
              .httpClient(http)
              .region(region)
              .endpointOverride(endpoint)
              .forcePathStyle(endpoint != null)
              .credentialsProvider(() -> resolve(credentials))
              // Every store reads a checksum in a header. Not all read one after a chunked body.
              .serviceConfiguration(
                  s3 ->
                      s3.chunkedEncodingEnabled(false)
                          .expectContinueThresholdInBytes(ASK_FIRST_BYTES))
              .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
              .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
              // Stores from before 2025 delete several objects only with a Content-MD5.
              .addPlugin(LegacyMd5Plugin.create())
              .overrideConfiguration(all -> all.retryStrategy(oneQuickRetry()))
              .build();
      return new S3Connection(client, http, credentials);
    } catch (RuntimeException e) {
      http.close();
      credentials.close();
      throw new BucketException("the endpoint or the AWS settings are not valid", e);
    }
  }

  private static SdkHttpClient http(AwsSettings settings) throws BucketException {
    Apache5HttpClient.Builder builder =
        Apache5HttpClient.builder()
            .connectionTimeout(CONNECT_LIMIT)
            .socketTimeout(PROGRESS_LIMIT)
            .connectionAcquisitionTimeout(PROGRESS_LIMIT)
            .connectionMaxIdleTime(IDLE_LIMIT)
            .maxConnections(CONNECTIONS);
    settings.trust().ifPresent(trust -> builder.tlsTrustManagersProvider(() -> trust));
    return new WriteLimitedHttp(builder.build(), PROGRESS_LIMIT);
  }

  private static AwsCredentials resolve(DefaultCredentialsProvider credentials) {
    try {
      return credentials.resolveCredentials();
    } catch (RuntimeException e) {
      // The cause is dropped: it may quote what a credential process printed.
      throw new S3Failures.NoCredentials();
    }
  }

  private static RetryStrategy oneQuickRetry() {
    return DefaultRetryStrategy.standardStrategyBuilder()
        .useClientDefaults(false)
        .maxAttempts(2)
        .retryOnException(S3Failures::mayPassAtOnce)
        .backoffStrategy(BackoffStrategy.fixedDelay(RETRY_DELAY))
        .build();
  }

  @Override
  public void close() {
    client.close();
    http.close();
    credentials.close();
  }
}
