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
  @Override
  public String toString() {
    return "s3://" + bucket + "/" + prefix + (endpoint == null ? "" : " at " + endpoint);
  }
}
