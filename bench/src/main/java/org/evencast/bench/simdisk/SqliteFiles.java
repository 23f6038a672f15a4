package org.evencast.bench.simdisk;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.random.RandomGenerator;
import org.evencast.common.files.Disk;
import org.evencast.common.files.Errno;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/**
 * A disk's databases. SQLite stays real, so they are real files, named after the inode of their
 * simulated directory. Their commits share that directory's troubles, and a power cut shortens each
 * log to any length that its last durable commit allows.
 */
final class SqliteFiles {
  private static final List<String> SUFFIXES = List.of("", "-wal");

  private static final class Known {
    final Inode directory;
    final Path name;
    long durableLogBytes;

    Known(Inode directory, Path name) {
      this.directory = directory;
      this.name = name;
    }
  }

  private final Path scratch;
  private final Map<Path, Known> known = new LinkedHashMap<>();

  SqliteFiles(Path scratch) {
    this.scratch = scratch;
  }

  Path fileOf(Inode directory, Path name) {
    Path file = scratch.resolve(directory.number + "-" + name);
    known.putIfAbsent(file, new Known(directory, name));
    return file;
  }

  Path absentFile() {
    return scratch.resolve("absent/database");
  }

  Connection connect(DiskView view, Path file, String uriQuery, SQLiteConfig config)
      throws SQLException {
    Connection real = Disk.of(file).connect(file, uriQuery, config);
    Committing commits = new Committing(view, file, real.unwrap(SQLiteConnection.class));
    return intercept(
        Connection.class,
        (proxy, method, arguments) -> {
          if (method.getName().equals("close") && commits.leftUnflushed && view.isOpen()) {
            // A close would make up for the flushes that an experiment has left out.
            abandon(List.of(real));
          }
          Object result = invoke(real, method, arguments);
          return result instanceof PreparedStatement statement && "COMMIT".equals(arguments[0])
              ? intercept(
                  PreparedStatement.class,
                  (same, call, given) ->
                      call.getName().equals("executeUpdate")
                          ? commits.commit(statement)
                          : invoke(statement, call, given))
              : result;
        });
  }

  /** Closes the connections of a program that has ended, without the tidying that a close does. */
  void abandon(List<Connection> connections) {
    try {
      Map<Path, byte[]> left = new LinkedHashMap<>();
      for (Path file : known.keySet()) {
        left.putAll(read(file, file));
      }
      for (Connection connection : connections) {
        connection.close();
      }
      for (Map.Entry<Path, byte[]> file : left.entrySet()) {
        Files.write(file.getKey(), file.getValue());
      }
    } catch (IOException | SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  void cutPower(RandomGenerator random) {
    known.forEach(
        (file, database) -> {
          long bytes = logOf(file).toFile().length();
          if (bytes > database.durableLogBytes) {
            try (FileChannel log = FileChannel.open(logOf(file), StandardOpenOption.WRITE)) {
              if (random.nextBoolean()) {
                database.durableLogBytes = random.nextLong(database.durableLogBytes, bytes + 1);
              }
              log.truncate(database.durableLogBytes);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          }
        });
  }

  void removeAll() throws IOException {
    for (Path file : known.keySet()) {
      for (String suffix : SUFFIXES) {
        Files.deleteIfExists(Path.of(file + suffix));
      }
    }
    known.clear();
  }

  /** The databases in a directory, by the names of their files. */
  Map<Path, byte[]> copyFrom(Inode directory) throws IOException {
    Map<Path, byte[]> copies = new LinkedHashMap<>();
    for (Map.Entry<Path, Known> database : known.entrySet()) {
      if (database.getValue().directory.equals(directory)) {
        copies.putAll(read(database.getKey(), database.getValue().name));
      }
    }
    return copies;
  }

  void copyInto(Inode directory, Map<Path, byte[]> copies) throws IOException {
    for (Map.Entry<Path, byte[]> copy : copies.entrySet()) {
      Files.write(scratch.resolve(directory.number + "-" + copy.getKey()), copy.getValue());
    }
    for (Path name : copies.keySet()) {
      Path file = scratch.resolve(directory.number + "-" + name);
      if (Files.exists(logOf(file))) {
        Known database = new Known(directory, name);
        database.durableLogBytes = Files.size(logOf(file));
        known.put(file, database);
      }
    }
  }

  private static Map<Path, byte[]> read(Path file, Path as) throws IOException {
    Map<Path, byte[]> contents = new LinkedHashMap<>();
    for (String suffix : SUFFIXES) {
      if (Files.exists(Path.of(file + suffix))) {
        contents.put(Path.of(as + suffix), Files.readAllBytes(Path.of(file + suffix)));
      }
    }
    return contents;
  }

  private static Path logOf(Path file) {
    return Path.of(file + "-wal");
  }

  private static <T> T intercept(Class<T> type, InvocationHandler handler) {
    return type.cast(
        Proxy.newProxyInstance(SqliteFiles.class.getClassLoader(), new Class<?>[] {type}, handler));
  }

  private static @Nullable Object invoke(Object target, Method method, Object[] arguments)
      throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw Objects.requireNonNull(e.getCause());
    }
  }

  /** One connection's commits. */
  private final class Committing {
    /** The value of PRAGMA synchronous from which each commit is flushed. */
    private static final int FULL = 2;

    private final DiskView view;
    private final Path file;
    private final SQLiteConnection connection;
    private long changes;
    boolean leftUnflushed;

    Committing(DiskView view, Path file, SQLiteConnection connection) {
      this.view = view;
      this.file = file;
      this.connection = connection;
    }

    int commit(PreparedStatement statement) throws SQLException {
      long before = changes;
      changes = connection.getDatabase().total_changes();
      if (changes == before) {
        view.user().step(false);
        return statement.executeUpdate();
      }
      Known database = Objects.requireNonNull(known.get(file));
      try {
        view.admit(DiskView.Call.GROW, database.directory.volume, file);
      } catch (IOException e) {
        boolean full = Errno.of(e) == Errno.NO_SPACE;
        throw new SQLiteException(
            e.getMessage(), full ? SQLiteErrorCode.SQLITE_FULL : SQLiteErrorCode.SQLITE_IOERR);
      }
      // A checkpoint empties the log, and is always flushed.
      database.durableLogBytes = Math.min(database.durableLogBytes, logOf(file).toFile().length());
      int result = statement.executeUpdate();
      if (isDurable()) {
        leftUnflushed = view.user().skipsFlushOf(database.name.toString());
        if (!leftUnflushed) {
          database.durableLogBytes = logOf(file).toFile().length();
        }
      }
      view.user().step(true);
      return result;
    }

    private boolean isDurable() throws SQLException {
      try (Statement query = connection.createStatement();
          ResultSet setting = query.executeQuery("PRAGMA synchronous")) {
        return setting.getInt(1) >= FULL;
      }
    }
  }
}
