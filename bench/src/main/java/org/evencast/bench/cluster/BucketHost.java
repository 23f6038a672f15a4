package org.evencast.bench.cluster;

import static org.evencast.bench.lab.LabException.attempt;

import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.cli.demo.Berth;
import org.evencast.cli.demo.LocalMinio;

/** MinIO on a host of the lab, with a disk of its own. */
final class BucketHost implements AutoCloseable {
  private static final int PORT = 9000;

  final Host host;
  final OwnDisk disk;
  final LocalMinio minio;

  BucketHost(Lab lab, boolean tls) {
    host = lab.host("bucket").keepMounts();
    String address = host.eth0().ipv4();
    Berth berth =
        new Berth(
            host.directory("minio"),
            address,
            PORT,
            host.commandPrefix(),
            tls ? SelfSigned.forAddresses(host.directory(), address) : null);
    disk = OwnDisk.over(host, LocalMinio.drive(berth));
    minio = attempt(() -> LocalMinio.create(berth));
  }

  @Override
  public void close() {
    Chore.perform(minio::close);
  }
}
