package org.evencast.adapters.s3;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.SocketException;
import java.net.URI;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.apache.hc.core5.http.NoHttpResponseException;
import org.evencast.common.bucket.BucketAddress;
import org.evencast.common.bucket.BucketException;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.AbortedException;

/**
 * Says in plain words why a call failed. Of a store's answer it repeats only the status and the
 * code, since the rest may quote the request's headers.
 */
final class S3Failures {
  /** None of the usual sources has credentials. */
  static final class NoCredentials extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private static final Set<Integer> PASSING_STATUSES = Set.of(500, 502, 503, 504);
  private static final int INSUFFICIENT_STORAGE = 507;

  /** A policy may deny one prefix, and MinIO refuses a key that cannot be a file's name. */
  private static final Set<String> ABOUT_ONE_KEY =
      Set.of(
          "AccessDenied",
          "EntityTooLarge",
          "InvalidURI",
          "KeyTooLongError",
          "XMinioInvalidObjectName",
          "XMinioInvalidResourceName",
          "XMinioObjectExistsAsDirectory",
          "XMinioParentIsObject");

  private final String bucket;
  private final String store;

  S3Failures(BucketAddress address) {
    URI endpoint = address.endpoint();
    bucket = address.bucket();
    store =
        endpoint == null
            ? "Amazon S3"
            : endpoint.getHost() + (endpoint.getPort() < 0 ? "" : ":" + endpoint.getPort());
  }

  static boolean hasCode(Exception failure, String code) {
    return failure instanceof AwsServiceException answer && code.equals(codeOf(answer));
  }

  /** True of a connection that the store had closed, say. A time limit is not waited out twice. */
  static boolean mayPassAtOnce(Throwable failure) {
    if (failure instanceof AwsServiceException answer) {
      return PASSING_STATUSES.contains(answer.statusCode());
    }
    return has(failure, IOException.class) && !has(failure, InterruptedIOException.class);
  }

  /** Whether a connection was made, and the other end then dropped it. */
  static boolean brokeOff(Exception failure) {
    return (has(failure, SocketException.class) || has(failure, NoHttpResponseException.class))
        && !couldNotConnect(failure);
  }

  BucketException brokenWrite(Exception failure) {
    return new BucketException(
        store + " answers, but broke off a write: it may be full or over quota", failure);
  }

  BucketException explain(Exception failure) {
    if (failure instanceof BucketException explained) {
      return explained;
    }
    if (failure instanceof AwsServiceException answer) {
      String code = codeOf(answer);
      return new BucketException(
          refusal(code, answer.statusCode()), null, code != null && ABOUT_ONE_KEY.contains(code));
    }
    return new BucketException(withoutAnswer(failure), failure);
  }

  String refusal(@Nullable String code, int status) {
    String name = code != null && code.matches("[\\w.]{1,64}") ? code : "HTTP " + status;
    String words =
        switch (name) {
          case "NoSuchBucket" -> "no such bucket: " + bucket;
          case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken" ->
              "access denied: the credentials are wrong or have expired";
          case "AccessDenied", "AllAccessDisabled", "HTTP 403" -> "access denied to " + bucket;
          case "RequestTimeTooSkewed" -> "access denied: this host's clock is wrong";
          case "PermanentRedirect", "AuthorizationHeaderMalformed", "HTTP 301" ->
              "the bucket is in another region: set AWS_REGION";
          case "BadDigest", "XAmzContentChecksumMismatch", "XAmzContentSHA256Mismatch" ->
              "the bytes that arrived do not match their checksum";
          // MinIO's answer when its drive fills in the middle of an object.
          case "IncompleteBody" -> "the store broke off a write: it may be full or over quota";
          case "SlowDown", "SlowDownRead", "SlowDownWrite" -> "the store is overloaded";
          default ->
              status == INSUFFICIENT_STORAGE || name.contains("Quota")
                  ? "the store is full or over quota"
                  : "the store failed or refused the request";
        };
    return words + " (" + name + " from " + store + ")";
  }

  private String withoutAnswer(Exception failure) {
    if (has(failure, NoCredentials.class)) {
      return "no credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or give them in"
          + " another way that the AWS tools know";
    } else if (has(failure, UnknownHostException.class)) {
      return "cannot connect to " + store + ": its name is unknown";
    } else if (has(failure, ConnectTimeoutException.class)) {
      return "cannot connect to " + store + ": no answer in time";
    } else if (couldNotConnect(failure)) {
      return "cannot connect to " + store;
    } else if (has(failure, InterruptedIOException.class)) {
      return "no answer in time from " + store;
    } else if (has(failure, CertificateException.class)
        || has(failure, SSLPeerUnverifiedException.class)) {
      return "certificate not trusted: that of %s must be for that name, and from an authority in"
              .formatted(store)
          + " AWS_CA_BUNDLE or in Java's trust store";
    } else if (has(failure, SSLException.class)) {
      return "TLS with " + store + " failed";
    } else if (has(failure, IOException.class)) {
      return "the connection to " + store + " broke";
    } else if (has(failure, AbortedException.class)) {
      return "the call to " + store + " was interrupted";
    }
    return "the call to " + store + " failed (" + failure.getClass().getSimpleName() + ")";
  }

  private static boolean couldNotConnect(Exception failure) {
    return has(failure, ConnectException.class) || has(failure, NoRouteToHostException.class);
  }

  private static @Nullable String codeOf(AwsServiceException answer) {
    return answer.awsErrorDetails() == null ? null : answer.awsErrorDetails().errorCode();
  }

  private static boolean has(Throwable failure, Class<? extends Throwable> type) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(type::isInstance);
  }
}
