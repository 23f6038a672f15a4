package org.evencast.bench.cluster;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.evencast.bench.lab.Host;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.lab.LabException;
import org.evencast.bench.lab.Nic;
import org.evencast.cli.demo.Berth;
import org.evencast.cli.demo.LocalPostgres;
import org.jspecify.annotations.Nullable;

/** Two hosts of the lab for PostgreSQL. One has the primary, and the other may have a replica. */
final class DatabaseHosts implements AutoCloseable {
  private record Instance(Host host, LocalPostgres server, OwnDisk disk) {}

  private static final int PORT = 5432;

  private final Lab lab;
  private final List<Host> hosts;
  private final Berth.@Nullable Tls tls;
  private Instance primary;
  private @Nullable Instance replica;
  private Nic.@Nullable Fault lag;
  private int instances;

  DatabaseHosts(Lab lab, boolean withTls) {
    this.lab = lab;
    hosts = List.of(lab.host("db1").keepMounts(), lab.host("db2").keepMounts());
    tls =
        withTls
            ? SelfSigned.forAddresses(lab.directory("db-tls"), addresses().toArray(String[]::new))
            : null;
    Chore.perform(() -> LocalPostgres.letThrough(lab.directory("")));
    primary = install(hosts.get(0), berth -> attempt(() -> LocalPostgres.create(berth)));
  }

  /** Names both hosts, and no password. */
  String url() {
    return "postgresql://%1$s@%2$s/%1$s%3$s"
        .formatted(
            LocalPostgres.NAME,
            addresses().stream().map(one -> one + ":" + PORT).collect(Collectors.joining(",")),
            tls == null ? "" : "?sslmode=verify-full&sslrootcert=" + tls.certificate());
  }

  LocalPostgres primary() {
    return primary.server();
  }

  Host primaryHost() {
    return primary.host();
  }

  OwnDisk primaryDisk() {
    return primary.disk();
  }

  /** How many blocks of an unfinished object of this size are recorded as sent. */
  long recordedBlocks(long size) {
    return Long.parseLong(
        sql(
            primary,
            "SELECT coalesce(max(progress), 0) FROM evencast.objects WHERE size = " + size));
  }

  /** Drops all that a host hears from the database, and nothing else. */
  Nic.Fault cutOff(Host host) {
    return host.eth0().drop("tcp sport " + PORT);
  }

  /** Starts a replica on the other host, and waits until it streams. */
  void addReplica(boolean synchronous) {
    Host other = hosts.get(1 - hosts.indexOf(primary.host()));
    replica = install(other, berth -> attempt(() -> primary().createReplica(berth)));
    if (synchronous) {
      sql(primary, "ALTER SYSTEM SET synchronous_standby_names = '*'");
      sql(primary, "SELECT pg_reload_conf()");
    }
    String query = "SELECT sync_state FROM pg_stat_replication WHERE state = 'streaming'";
    lab.await("the replica", () -> sql(primary, query).equals(synchronous ? "sync" : "async"));
  }

  /** From now on no commit reaches the replica. */
  void makeReplicaLag() {
    lag =
        Objects.requireNonNull(replica)
            .host()
            .eth0()
            .drop("ip saddr " + primaryHost().eth0().ipv4());
  }

  /**
   * Crashes the primary and promotes the replica.
   *
   * @return how many bytes of the log the primary had flushed, just before, that are now lost
   */
  long failOver() {
    Instance heir = Objects.requireNonNull(replica);
    long flushed = Long.parseLong(sql(primary, "SELECT pg_current_wal_flush_lsn() - '0/0'"));
    Chore.perform(primary()::close);
    long received = Long.parseLong(sql(heir, "SELECT pg_last_wal_receive_lsn() - '0/0'"));
    if (!sql(heir, "SELECT pg_promote()").equals("t")) {
      throw new LabException("the replica was not promoted");
    }
    if (lag != null) {
      lag.remove();
      lag = null;
    }
    primary = heir;
    replica = null;
    return Math.max(0, flushed - received);
  }

  @Override
  public void close() {
    Chore.perform(primary()::close);
    if (replica != null) {
      Chore.perform(replica.server()::close);
    }
  }

  private List<String> addresses() {
    return hosts.stream().map(host -> host.eth0().ipv4()).toList();
  }

  /** It is made where this JVM can write its settings, and then moved to a disk of its own. */
  private Instance install(Host host, Function<Berth, LocalPostgres> create) {
    Path directory = host.directory("postgres" + ++instances);
    LocalPostgres server =
        create.apply(new Berth(directory, host.eth0().ipv4(), PORT, host.commandPrefix(), tls));
    Chore.perform(server::close);
    OwnDisk disk = OwnDisk.over(host, server.data());
    Chore.perform(server::start);
    return new Instance(host, server, disk);
  }

  private static String sql(Instance instance, String statement) {
    return attempt(() -> instance.server().sql(statement));
  }
}
