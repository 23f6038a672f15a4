package org.evencast.client.settings;

import java.net.URI;
import java.net.URL;
import java.time.Duration;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.common.bucket.BucketAddress;
import org.evencast.common.config.Section;

/**
 * A forward to S3.
 *
 * @param bucket the whole of it, with no prefix
 * @param prefix comes before a file's name in its key; empty, or ending in a slash
 */
public record BucketTarget(
    BucketAddress bucket, ForwardTemplate prefix, int concurrency, Duration retry)
    implements HandoffTarget {
  private static final Pattern URL =
      Pattern.compile("(?i:s3)://([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])(/.*)?");

  static BucketTarget read(Section section, String to, Duration retry) {
    Matcher url = URL.matcher(to);
    if (!url.matches()) {
      throw section.error(
          "to",
          "write this like \"s3://archive/{channel}\": a bucket's name has 3 to 63 small letters, digits, dots and dashes");
    }
    StringBuilder prefix = new StringBuilder();
    for (String part : Objects.requireNonNullElse(url.group(2), "").split("/", -1)) {
      if (part.equals(".") || part.equals("..")) {
        throw section.error("to", "a key cannot have . or .. between its slashes");
      }
      prefix.append(part.isEmpty() ? "" : part + "/");
    }
    URI endpoint = section.optional("endpoint", BucketAddress::parseEndpoint).orElse(null);
    return new BucketTarget(
        new BucketAddress(url.group(1), "", endpoint),
        section.value("to", unused -> ForwardTemplate.parse(prefix.toString())),
        section.integer("concurrency", 8, 1, 64),
        retry);
  }

  @Override
  public Kind kind() {
    return Kind.UPLOAD;
  }

  @Override
  public String name() {
    String url = ("s3://" + bucket.bucket() + "/" + prefix.text()).replaceFirst("/$", "");
    return bucket.endpoint() == null ? url : url + " at " + bucket.endpoint();
  }
}
