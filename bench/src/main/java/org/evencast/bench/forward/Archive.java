package org.evencast.bench.forward;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.evencast.bench.lab.LabException.attempt;

import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.cli.demo.Berth;
import org.evencast.cli.demo.LocalMinio;
import org.evencast.wire.Sha256;

/** MinIO on a host of the lab, whose bucket anybody may read over HTTP. */
final class Archive implements AutoCloseable {
  private static final String PUBLIC =
      """
      {"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": {"AWS": ["*"]},
      "Action": ["s3:GetObject"], "Resource": ["arn:aws:s3:::%s/*"]}]}
      """
          .formatted(LocalMinio.BUCKET);

  final Host host;
  final LocalMinio minio;

  Archive(Lab lab) {
    host = lab.host("bucket");
    Berth berth =
        new Berth(host.directory("minio"), host.eth0().ipv4(), 9000, host.commandPrefix(), null);
    minio = attempt(() -> LocalMinio.create(berth));
    // The curl of Debian 12 does not add the hash of the body by itself.
    host.run(
        "curl -sS --fail-with-body --retry 20 --retry-delay 1 --noproxy '*' --aws-sigv4 aws:amz:us-east-1:s3 -u %s:%s -H 'x-amz-content-sha256: %s' -X PUT --data-binary '%s' '%s?policy='"
            .formatted(
                LocalMinio.ACCESS_KEY,
                minio.secretKey(),
                Sha256.of(Sha256.newDigest().digest(PUBLIC.getBytes(UTF_8))).hex(),
                PUBLIC,
                url()));
  }

  String url() {
    return minio.endpoint() + "/" + LocalMinio.BUCKET;
  }

  void start() {
    attempt(
        () -> {
          minio.start();
          return minio;
        });
  }

  @Override
  public void close() {
    attempt(
        () -> {
          minio.close();
          return minio;
        });
  }
}
