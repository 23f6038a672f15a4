package org.evencast.bench.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.evencast.bench.lab.LabException.attempt;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.evencast.adapters.postgres.PostgresServer;
import org.evencast.adapters.s3.S3Bucket;
import org.evencast.bench.cluster.AwsProperties;
import org.evencast.cli.demo.Berth;
import org.evencast.cli.demo.LocalMinio;
import org.evencast.cli.demo.LocalPostgres;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.BucketAddress;
import org.evencast.common.db.Database;
import org.evencast.common.db.DatabaseServer;
import org.evencast.common.db.DatabaseUrl;
import org.evencast.common.db.Sql;
import org.evencast.common.db.TransactionFrame;
import org.evencast.common.db.Transactions;
import org.evencast.common.db.Work;
import org.evencast.common.host.Host;
import org.evencast.common.host.SystemHost;
import org.evencast.server.cluster.BucketContents;
import org.evencast.server.cluster.BucketObjects;
import org.evencast.server.cluster.Claims;
import org.evencast.server.cluster.ClusterAdmin;
import org.evencast.server.cluster.ClusterDatabase;
import org.evencast.server.cluster.ClusterTransfer;
import org.evencast.server.cluster.SendingLease;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.ContentStore;
import org.evencast.server.store.NumberingWitness;
import org.evencast.server.store.ObjectIds;
import org.evencast.server.store.SqlQueueStorage;
import org.evencast.server.store.StreamHistory;
import org.evencast.server.store.StreamTable;
import org.evencast.wire.Position;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real PostgreSQL and MinIO, and what a cluster assumes of the first beyond the contract. */
@Tag("lab")
class ClusterStorageTest extends StorageContract {
  private static LocalPostgres postgres;
  private static LocalMinio minio;
  private static DatabaseServer server;

  private ClusterTransfer writer;
  private Bucket bucket;

  @BeforeAll
  static void startServers(@TempDir Path home) throws IOException {
    LocalPostgres.letThrough(home);
    postgres = LocalPostgres.create(Berth.onLoopback(home.resolve("postgres")));
    minio = LocalMinio.create(Berth.onLoopback(home.resolve("minio")));
    AwsProperties.set(home, minio.secretKey(), "");
    String url =
        "postgresql://evencast:%s@%s/evencast"
            .formatted(postgres.password(), postgres.addressAndPort());
    server = new PostgresServer(DatabaseUrl.parse(url, Path::of));
  }

  @AfterAll
  static void stopServers() throws IOException {
    AwsProperties.clear();
    minio.close();
    postgres.close();
  }

  /** Each object costs a request, so fewer will do. */
  static LongStream seeds() {
    return LongStream.of(2, 3);
  }

  @Override
  ChannelStore openChannel() throws IOException {
    Host host = SystemHost.INSTANCE;
    bucket =
        S3Bucket.open(
            new BucketAddress(LocalMinio.BUCKET, UUID.randomUUID() + "/", minio.endpoint()));
    writer = new ClusterTransfer(host, server, "hub");
    writer.beginImport();
    StreamTable.Started started =
        writer.call(
            sql -> {
              sql.update(
                  "INSERT INTO channels (id, name, server, epoch) VALUES (1, 'data', 'hub', 1)");
              StreamTable.add(sql, 1, 1, Position.START, StreamHistory.Origin.FIRST);
              return StreamTable.started(sql, StreamTable.find(sql, "data").orElseThrow(), 1);
            });
    Transactions transactions =
        new Transactions() {
          @Override
          public <T> CompletableFuture<T> submit(Work<T> work) {
            return CompletableFuture.completedFuture(call(work));
          }

          @Override
          public <T> T call(Work<T> work) {
            return attempt(() -> writer.call(work));
          }
        };
    ContentStore contents = new BucketContents(bucket, Runnable::run, 16 << 20);
    return ChannelStore.of(
        started, NumberingWitness.NONE, contents, new ObjectIds(host.clock()), transactions, true);
  }

  @Override
  Catalogue openCatalogue() {
    return Catalogue.on(server);
  }

  @Override
  void put(SealedObject object, byte[] content) throws IOException {
    SealedObject sized =
        new SealedObject(
            object.id(), object.name(), content.length, object.hash(), 0, 1, null, null);
    BucketObjects.put(
        bucket,
        "data",
        sized,
        (offset, buffer, at, length) ->
            System.arraycopy(content, (int) offset, buffer, at, length));
  }

  @Override
  long storedCount() throws IOException {
    return bucket.list("", "", 1000).size();
  }

  @Override
  void closeChannel() {
    writer.close();
    bucket.close();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void workIsDoneOnceWhetherOrNotACommitWhoseAnswerIsLostHasLanded(boolean lands)
      throws IOException {
    AtomicBoolean armed = new AtomicBoolean();
    AtomicInteger runs = new AtomicInteger();
    try (Database database =
        Database.onServer(SystemHost.INSTANCE, losingAnAnswer(armed, lands), new SerialFrame())) {
      database.call(
          sql -> {
            armed.set(runs.getAndIncrement() == 0);
            return sql.update("UPDATE channels SET next_object = next_object + 1");
          });
    }
    assertThat(runs).hasValue(lands ? 1 : 2);
    assertThat(postgres.sql("SELECT next_object FROM evencast.channels")).isEqualTo("1");
  }

  @Test
  void aWriterThatStallsLosesTheLockBeforeALeaseEnds() throws Exception {
    try (Connection stalled = server.connect(DatabaseServer.Use.WRITE);
        PreparedStatement lock = stalled.prepareStatement("UPDATE service SET version = version")) {
      lock.executeUpdate();
      int changed = writer.call(sql -> sql.update("UPDATE channels SET next_file = 7"));
      assertThat(changed).isOne();
      assertThatThrownBy(stalled::commit).isInstanceOf(SQLException.class);
    }
  }

  /** Until then the others would take it for a fit standby with no channels. */
  @Test
  void aProcessIsNoNodeUntilItHasReportedOnItself() throws IOException {
    writer.endImport();
    try (ClusterDatabase starting = new ClusterDatabase(SystemHost.INSTANCE, server, "hub", "b");
        ClusterAdmin admin = new ClusterAdmin(SystemHost.INSTANCE, server, "hub")) {
      assertThatThrownBy(() -> starting.during(SendingLease.NONE).call(sql -> true))
          .hasMessage("the lease has ended");

      assertThat(admin.view().nodes()).isEmpty();
    }
  }

  /** A large segment is still being hashed when its epilogue is ready for the bucket. */
  @Test
  void claimsFollowTheOrderOfTheInboxAndTheSenderKnowsTheOldest() throws IOException {
    writer.endImport();
    try (ClusterDatabase node = new ClusterDatabase(SystemHost.INSTANCE, server, "hub", "b")) {
      SqlQueueStorage queue = new SqlQueueStorage(node.during(SendingLease.NONE), 1, true);
      Work<Long> oldest = sql -> queue.within(sql, queue::standing).oldestClaim();
      Claims claims = new Claims(node, "data");
      Claims.Offer offer = new Claims.Offer(Map.of(), Map.of(), new byte[0], null);
      Claims.Place vanished = claims.takePlace();
      Claims.Place segment = claims.takePlace();
      long epilogue = claims.open(offer, claims.takePlace()).join().id();

      long first = writer.call(oldest);
      claims.leave(vanished).join();
      long second = writer.call(oldest);

      assertThat(claims.open(offer, segment).join().id())
          .isEqualTo(second)
          .isGreaterThan(first)
          .isLessThan(epilogue);
    }
  }

  @Test
  void aNodeUpgradesTheFirstSchemaAndACommandDoesNot() throws IOException {
    writer.endImport();
    postgres.sql(
        """
        ALTER TABLE evencast.channels DROP edits, DROP paused;
        ALTER TABLE evencast.objects DROP first_id;
        DROP TABLE evencast.accounts, evencast.receipt_pages, evencast.receipt_days;
        DROP TABLE evencast.receipt_streams, evencast.sent_days;
        UPDATE evencast.service SET version = 1
        """);
    String version = "SELECT version FROM evencast.service";
    try (ClusterDatabase node = new ClusterDatabase(SystemHost.INSTANCE, server, "hub", "b");
        ClusterAdmin admin = new ClusterAdmin(SystemHost.INSTANCE, server, "hub")) {
      assertThat(admin.view().nodes()).isEmpty();
      assertThat(postgres.sql(version)).isEqualTo("1");

      new Claims(node, "data").recover().join();
    }
    assertThat(postgres.sql(version)).isNotEqualTo("1");
    assertThat(
            postgres.sql(
                "SELECT edits + paused + (SELECT count(first_id) FROM evencast.objects)"
                    + " FROM evencast.channels"))
        .isEqualTo("0");
  }

  /** Breaks the connection at the first commit after it is armed. */
  private static DatabaseServer losingAnAnswer(AtomicBoolean armed, boolean lands) {
    return use -> {
      Connection real = server.connect(use);
      return (Connection)
          Proxy.newProxyInstance(
              Connection.class.getClassLoader(),
              new Class<?>[] {Connection.class},
              (proxy, method, arguments) -> {
                if (method.getName().equals("commit") && armed.getAndSet(false)) {
                  if (lands) {
                    real.commit();
                  }
                  throw new SQLException("The connection broke", "08006");
                }
                return method.invoke(real, arguments);
              });
    };
  }

  /** Keeps its serial in the channel's row. */
  private static final class SerialFrame implements TransactionFrame {
    @Override
    public void prepare(Sql sql) {}

    @Override
    public long begin(Sql sql, long confirmed) throws SQLException {
      return sql.queryLong("SELECT last_arrival FROM channels FOR UPDATE");
    }

    @Override
    public void end(Sql sql, long serial) throws SQLException {
      sql.update("UPDATE channels SET last_arrival = ?", serial);
    }
  }
}
