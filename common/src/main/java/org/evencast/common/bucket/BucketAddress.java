package org.evencast.common.bucket;

import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * Where a {@link Bucket} is.
 *
 * @param prefix empty, or ending in a slash
 * @param endpoint null for Amazon's own
 */
public record BucketAddress(String bucket, String prefix, @Nullable URI endpoint) {
  /** Reads the URL of a store. An error never quotes it, since it may hold a secret. */
  public static URI parseEndpoint(String text) {
    String url = text.strip().replaceFirst("/+$", "");
    if (!url.matches("https?://([A-Za-z0-9.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?")
        || URI.create(url).getHost() == null) {
      throw new IllegalArgumentException(
          "write this like \"https://minio.example.org:9000\", with no credentials: those come as for the AWS tools");
    }
    URI endpoint = URI.create(url);
    if (endpoint.getPort() > 0xffff) {
      throw new IllegalArgumentException("the port is above the highest, 65535");
    }
    return endpoint;
  }

  @Override
  public String toString() {
    return "s3://" + bucket + "/" + prefix + (endpoint == null ? "" : " at " + endpoint);
  }
}
