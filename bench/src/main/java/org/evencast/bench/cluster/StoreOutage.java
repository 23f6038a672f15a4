package org.evencast.bench.cluster;

import java.io.IOException;
import java.time.Duration;
import java.util.Locale;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.cli.demo.LocalMinio;
import org.evencast.cli.demo.LocalPostgres;
import org.evencast.common.units.Rate;

/** What can go wrong with the database or the bucket. */
enum StoreOutage {
  DATABASE_AWAY,
  DATABASE_HUNG,
  DATABASE_SLOW,
  DATABASE_FULL,
  BUCKET_AWAY,
  BUCKET_HUNG,
  BUCKET_SLOW,
  BUCKET_FULL;

  /** How the line in {@code /health} begins. */
  String healthLine() {
    return name().startsWith("DATABASE") ? "database: " : "bucket: ";
  }

  /** A slow store still takes some files, and so does a full database with room in its pages. */
  boolean stopsEveryFile() {
    return this != DATABASE_SLOW && this != BUCKET_SLOW && this != DATABASE_FULL;
  }

  /** Returns what ends it. */
  Chore begin(Centre centre) throws IOException {
    LocalPostgres postgres = centre.database.primary();
    LocalMinio minio = centre.bucket.minio;
    return switch (this) {
      case DATABASE_AWAY -> after(postgres::close, postgres::start);
      case DATABASE_HUNG -> after(postgres.process()::pause, postgres.process()::resume);
      case DATABASE_SLOW -> throttle(centre.database.primaryHost(), "100 kb/s");
      case DATABASE_FULL -> after(centre.database.primaryDisk()::fill, () -> free(centre.database));
      case BUCKET_AWAY -> after(minio::close, minio::start);
      case BUCKET_HUNG -> after(minio.process()::pause, minio.process()::resume);
      case BUCKET_SLOW -> throttle(centre.bucket.host, "2 Mb/s");
      case BUCKET_FULL -> after(centre.bucket.disk::fill, centre.bucket.disk::free);
    };
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  private static Chore after(Chore begin, Chore end) throws IOException {
    begin.run();
    return end;
  }

  private static Chore throttle(Host host, String rate) {
    return host.eth0().limit(Rate.parse(rate), 16_000, 16_000)::remove;
  }

  /** PostgreSQL ends when it cannot write its log, and its service manager would start it again. */
  private static void free(DatabaseHosts database) throws IOException {
    database.primaryDisk().free();
    Lab.pause(Duration.ofSeconds(1));
    if (!database.primary().process().isAlive()) {
      database.primary().start();
    }
  }
}
