package org.evencast.common.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.evencast.common.files.ChildJvm;
import org.evencast.common.host.SystemHost;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class DatabaseTest {
  private static final String TABLE = "CREATE TABLE t (id INTEGER PRIMARY KEY, body BLOB)";
  static final Schema SCHEMA = new Schema(7, List.of(TABLE));
  private static final Schema NEWER =
      new Schema(7, List.of(TABLE, "ALTER TABLE t ADD note; UPDATE t SET note = 'old'"));
  static final Work<Long> COUNT = sql -> sql.queryLong("SELECT count(*) FROM t");

  @TempDir Path directory;
  private Path file;

  @BeforeEach
  void chooseAnAwkwardPath() {
    file = directory.resolve("a b?c#%20.db");
  }

  static Work<Long> insert(int bytes) {
    return sql -> sql.insert("INSERT INTO t (body) VALUES (zeroblob(?))", bytes);
  }

  private static Database open(Path file, Schema schema) throws IOException {
    return Database.open(SystemHost.INSTANCE, file, schema, new DatabaseOptions());
  }

  @Test
  void runsInOrderAndFailsBadWorkAlone() throws IOException {
    try (Database db = open(file, SCHEMA)) {
      CompletableFuture<Boolean> gate = new CompletableFuture<>();
      CompletableFuture<Boolean> first = db.submit(sql -> gate.join());
      CompletableFuture<Long> before = db.submit(insert(1));
      CompletableFuture<Long> throwing =
          db.submit(sql -> insert(1).run(sql) / (COUNT.run(sql) - 2));
      String numbered = "INSERT INTO t (id) VALUES (?)";
      CompletableFuture<Long> duplicate = db.submit(sql -> sql.insert(numbered, 1));
      CompletableFuture<Long> after = db.submit(sql -> sql.insert(numbered, 2));
      assertThat(db.backlog()).isEqualTo(5);
      gate.complete(true);

      assertThat(List.of(first.join(), before.join(), after.join())).containsExactly(true, 1L, 2L);
      assertThatThrownBy(throwing::join).hasRootCauseInstanceOf(ArithmeticException.class);
      assertThatThrownBy(duplicate::join).hasMessageContaining("UNIQUE");
      assertThat(db.call(COUNT)).isEqualTo(2);
      assertThat(db.backlog()).isZero();
    }
  }

  @Test
  void commitsWhatWaitsAtCloseAndLetsOthersReadAtAnyTime() throws IOException {
    assertThatThrownBy(() -> DatabaseReader.open(file, SCHEMA)).hasMessageContaining("no database");
    Database db = open(file, SCHEMA);
    assertThat(db.origin()).isEqualTo(Database.Origin.NEW);
    db.call(insert(1));
    try (DatabaseReader reader = DatabaseReader.open(file, SCHEMA)) {
      assertThatThrownBy(() -> reader.read(insert(1))).isInstanceOf(IOException.class);
      assertThat(reader.read(COUNT)).isEqualTo(1);
    }
    CompletableFuture<Long> last = db.submit(insert(1));
    db.close();
    assertThat(last).isCompletedWithValue(2L);
    assertThatThrownBy(() -> db.call(COUNT)).hasMessageContaining("closed");
    try (DatabaseReader reader = DatabaseReader.open(file, SCHEMA)) {
      assertThat(reader.read(COUNT)).isEqualTo(2);
    }
  }

  @Test
  void migratesAndThenRefusesAnOlderProgramEvenIfOnlyTheLogTells() throws IOException {
    try (Database db = open(file, SCHEMA)) {
      db.call(insert(1));
    }
    Path crashed = directory.resolve("crashed.db");
    Path crashedLog = DatabaseFiles.of(crashed).log();
    try (Database db = open(file, NEWER)) {
      assertThat(db.origin()).isEqualTo(Database.Origin.EXISTING);
      List<String> notes = db.call(sql -> sql.query("SELECT note FROM t", row -> row.getString(1)));
      assertThat(notes).containsExactly("old");
      Files.copy(file, crashed);
      Files.copy(DatabaseFiles.of(file).log(), crashedLog);
    }
    byte[] logBytes = Files.readAllBytes(crashedLog);
    for (Path newer : List.of(file, crashed)) {
      byte[] bytes = Files.readAllBytes(newer);
      assertThatThrownBy(() -> open(newer, SCHEMA)).hasMessageContaining("newer version");
      assertThat(newer).hasBinaryContent(bytes);
    }
    assertThat(crashedLog).hasBinaryContent(logBytes);
    assertThat(directory.toFile().list()).hasSize(3);
    assertThatThrownBy(() -> open(file, new Schema(8, NEWER.migrations())))
        .hasMessageContaining("another kind of program");
  }

  private static void overwrite(Path file, long offset) throws IOException {
    try (RandomAccessFile out = new RandomAccessFile(file.toFile(), "rw")) {
      out.seek(offset);
      out.writeBytes("garbage!".repeat(512));
    }
  }

  @Test
  void setsADamagedFileAsideAndKeepsOnlyTheLatest() throws IOException {
    for (int page : new int[] {0, 2}) {
      try (Database db = open(file, SCHEMA)) {
        db.call(insert(1));
      }
      overwrite(file, page * 4096L);
      byte[] damaged = Files.readAllBytes(file);
      try (Database db = open(file, SCHEMA)) {
        assertThat(db.origin()).isEqualTo(Database.Origin.REBUILT);
        assertThat(db.call(COUNT)).isZero();
      }
      assertThat(DatabaseFiles.of(file).setAsideFile()).hasBinaryContent(damaged);
    }
  }

  static final class MeetsDamage {
    public static void main(String[] args) throws IOException {
      Path file = Path.of(args[0]);
      Database db = open(file, SCHEMA);
      overwrite(file, 2 * 4096);
      db.call(COUNT);
    }
  }

  @Test
  void stopsAtDamageAndRebuildsAtTheNextStart() throws Exception {
    open(file, SCHEMA).close();
    Process child = ChildJvm.start(MeetsDamage.class, file, "-Dorg.sqlite.tmpdir=" + directory);
    assertThat(ChildJvm.output(child)).contains("Stopping because of the database", "is damaged");
    assertThat(child.exitValue()).isEqualTo(1);
    try (Database db = open(file, SCHEMA)) {
      assertThat(db.origin()).isEqualTo(Database.Origin.REBUILT);
    }
    assertThat(DatabaseFiles.of(file).damageMark()).doesNotExist();
  }

  /** Lowers its own limit on file size, which fails writes as a bad disk does, without root. */
  static final class MeetsFailingDisk {
    public static void main(String[] args) throws Exception {
      CompletableFuture<String> trouble = new CompletableFuture<>();
      DatabaseOptions options =
          new DatabaseOptions()
              .onTrouble(
                  text -> {
                    System.out.println("trouble=" + text);
                    trouble.complete(text);
                  });
      try (Database db = Database.open(SystemHost.INSTANCE, Path.of(args[0]), SCHEMA, options)) {
        limitFileSize("200000");
        List<CompletableFuture<Long>> writes = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
          writes.add(db.submit(insert(10_000)));
        }
        trouble.join();
        System.out.println("done early=" + writes.get(99).isDone());
        limitFileSize("unlimited");
        System.out.println("last=" + writes.get(99).join() + " rows=" + db.call(COUNT));
      }
    }

    private static void limitFileSize(String bytes) throws Exception {
      String pid = "--pid=" + ProcessHandle.current().pid();
      new ProcessBuilder("prlimit", pid, "--fsize=" + bytes + ":").inheritIO().start().waitFor();
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void outlastsAFailingDiskAndWritesEachRowOnce() throws Exception {
    assertThat(ChildJvm.output(ChildJvm.start(MeetsFailingDisk.class, file)))
        .containsSubsequence(
            "trouble=database", "done early=false", "trouble=null", "last=100 rows=100");
  }
}
