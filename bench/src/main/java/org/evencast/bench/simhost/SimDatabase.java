package org.evencast.bench.simhost;

import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import org.evencast.common.db.DatabaseServer;
import org.evencast.server.cluster.ClusterSchema;
import org.jspecify.annotations.Nullable;
import org.sqlite.Function;
import org.sqlite.SQLiteConfig;

/**
 * A cluster's database server. SQLite runs its statements, which is faithful because all of a
 * cluster's transactions queue for one lock. Around that are a server's faults.
 */
public final class SimDatabase implements AutoCloseable {
  private static final String BROKEN = "08006";

  /** Stands in for the trigger that PostgreSQL has. */
  private static final String TRIGGERS =
      """
      CREATE TRIGGER added AFTER INSERT ON objects BEGIN %1$s END;
      CREATE TRIGGER moved AFTER UPDATE OF stage ON objects BEGIN %1$s %2$s END;
      CREATE TRIGGER removed AFTER DELETE ON objects BEGIN %2$s END;
      """
          .formatted(ClusterSchema.COUNT_NEW, ClusterSchema.DISCOUNT_OLD);

  public final ServerFaults faults;

  /** Its clock is the cluster's. */
  public final Machine machine;

  private final Connection real;
  private long starts;

  public SimDatabase(World world, Machine machine) throws SQLException {
    this.machine = machine;
    faults = new ServerFaults(world);
    real = new SQLiteConfig().createConnection("jdbc:sqlite::memory:");
    define("now_us", () -> ChronoUnit.MICROS.between(Instant.EPOCH, machine.timeOfDay()));
    define("incarnation", () -> starts);
    define("to_regclass", () -> 1);
    run(ClusterSchema.TABLES + TRIGGERS);
    real.setAutoCommit(false);
  }

  /** Breaks every connection, as a restart or a failover does. */
  public void restart() {
    starts++;
  }

  /** Returns what promotes a replica that has heard nothing since now. */
  public Runnable lagBehind() {
    String copy = "replica_" + starts + "_" + machine.world.events.now() + "_";
    List<String> tables =
        List.of(
            "service",
            "nodes",
            "claims",
            "channels",
            "streams",
            "remembered",
            "duplicates",
            "objects",
            "totals");
    tables.forEach(
        table -> run("CREATE TABLE %1$s%2$s AS SELECT * FROM %2$s".formatted(copy, table)));
    return () -> {
      tables.forEach(
          table ->
              run(
                  "DELETE FROM %2$s; INSERT INTO %2$s SELECT * FROM %1$s%2$s"
                      .formatted(copy, table)));
      restart();
    };
  }

  /** {@code process} is null for a checker, for which it always works. */
  public DatabaseServer seenBy(@Nullable SimProcess process) {
    return use -> {
      if (process != null && !faults.admits(process, false)) {
        throw new SQLException("Connection refused", "08001");
      }
      return new DatabaseSession(process, use == DatabaseServer.Use.WRITE).connection();
    };
  }

  @Override
  public void close() throws SQLException {
    real.close();
  }

  private void define(String name, LongSupplier value) throws SQLException {
    Function.create(
        real,
        name,
        new Function() {
          @Override
          protected void xFunc() throws SQLException {
            result(value.getAsLong());
          }
        });
  }

  private void run(String script) {
    try (Statement statement = real.createStatement()) {
      statement.executeUpdate(script);
      if (!real.getAutoCommit()) {
        real.commit();
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A transaction runs within one task, so all sessions can share the one real connection. */
  private final class DatabaseSession {
    private final @Nullable SimProcess process;
    private final boolean writes;
    private final long start = starts;
    private final List<Statement> statements = new ArrayList<>();

    DatabaseSession(@Nullable SimProcess process, boolean writes) {
      this.process = process;
      this.writes = writes;
    }

    Connection connection() {
      return (Connection)
          Proxy.newProxyInstance(
              SimDatabase.class.getClassLoader(),
              new Class<?>[] {Connection.class},
              (proxy, method, arguments) ->
                  switch (method.getName()) {
                    case "prepareStatement" -> prepare((String) arguments[0]);
                    case "commit" -> commit();
                    case "close" -> close();
                    default -> throw new UnsupportedOperationException(method.getName());
                  });
    }

    private Statement prepare(String text) throws SQLException {
      Statement statement = real.prepareStatement(text);
      statements.add(statement);
      return statement;
    }

    /** Nothing is seen of a transaction before its commit, so that is where it meets the faults. */
    private boolean commit() throws SQLException {
      if (process != null && (start != starts || !faults.admits(process, writes))) {
        throw new SQLException("The connection is broken", BROKEN);
      }
      real.commit();
      if (process != null && writes && !faults.answers(process)) {
        throw new SQLException("The connection broke during the commit", BROKEN);
      }
      return true;
    }

    private boolean close() throws SQLException {
      for (Statement statement : statements) {
        statement.close();
      }
      real.rollback();
      return true;
    }
  }
}
