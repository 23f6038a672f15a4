package org.evencast.cli.demo;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real PostgreSQL server with one database, owned by a role with no other privilege. It can be
 * stopped, and started again with its data.
 *
 * <p>PostgreSQL refuses to run as root, so under root it runs as {@code nobody}. That user must be
 * able to pass through the directories above the berth's: see {@link #letThrough}.
 */
public final class LocalPostgres implements AutoCloseable {
  /** Of both the database and its owner. */
  public static final String NAME = "evencast";

  static final String HOW_TO_INSTALL =
      "PostgreSQL: apt install postgresql, or put its initdb and postgres on the PATH";

  private static final String SUPERUSER = "postgres";
  private static final int NOBODY = 65534;

  private final Berth berth;
  private final Path programs;
  private final String password;
  private final Path data;
  private final boolean root;
  private @Nullable LocalProcess process;

  private LocalPostgres(Berth berth, String password) throws IOException {
    this.berth = berth;
    this.password = password;
    programs = find().orElseThrow(() -> new IOException("install " + HOW_TO_INSTALL));
    data = Files.createDirectories(berth.directory()).resolve("data");
    root = Files.getAttribute(berth.directory(), "unix:uid").equals(0);
    handOver(berth.directory(), "rwx------");
  }

  /** The directory of its programs: Debian's newest, or else that of {@code initdb} on the PATH. */
  static Optional<Path> find() throws IOException {
    File[] versions = new File("/usr/lib/postgresql").listFiles((in, name) -> name.matches("\\d+"));
    Optional<Path> initdb =
        Stream.of(versions == null ? new File[0] : versions)
            .sorted(Comparator.comparing((File one) -> Integer.valueOf(one.getName())).reversed())
            .map(version -> version.toPath().resolve("bin/initdb"))
            .filter(Files::isExecutable)
            .findFirst()
            .or(() -> LocalProcess.onPath("initdb"));
    return initdb.isEmpty()
        ? Optional.empty()
        : Optional.ofNullable(initdb.get().toRealPath().getParent());
  }

  /** Lets other users pass through a temporary directory, though not list it. */
  public static void letThrough(Path directory) throws IOException {
    Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwx--x--x"));
  }

  /** Starts a new one, and waits until it is ready. */
  public static LocalPostgres create(Berth berth) throws IOException {
    LocalPostgres server = new LocalPostgres(berth, UUID.randomUUID().toString());
    Path passwordFile = Files.writeString(berth.directory().resolve("password"), server.password);
    server.handOver(passwordFile, "rw-------");
    server
        .launch(
            "initdb",
            "--pgdata=" + server.data,
            "--username=" + SUPERUSER,
            "--pwfile=" + passwordFile,
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync")
        .awaitSuccess();
    server.configureAndStart();
    try {
      // From a file, since any user can read a command line.
      Path script = berth.directory().resolve("setup.sql");
      Files.writeString(
          script,
          "CREATE ROLE %1$s LOGIN PASSWORD '%2$s'; CREATE DATABASE %1$s OWNER %1$s;"
              .formatted(NAME, server.password));
      server.handOver(script, "rw-------");
      server.psql(SUPERUSER, "--file=" + script);
    } catch (IOException e) {
      server.close();
      throw e;
    }
    return server;
  }

  /** Starts a copy of this one that follows it by asynchronous streaming. */
  public LocalPostgres createReplica(Berth other) throws IOException {
    LocalPostgres replica = new LocalPostgres(other, password);
    replica
        .launch(
            "pg_basebackup",
            "--pgdata=" + replica.data,
            "--host=" + berth.address(),
            "--port=" + berth.port(),
            "--username=" + SUPERUSER,
            "--write-recovery-conf",
            "--checkpoint=fast",
            "--no-sync")
        .awaitSuccess();
    replica.configureAndStart();
    return replica;
  }

  public void start() throws IOException {
    process = launch("postgres", "-D", data.toString());
    process.awaitOutput("database system is ready to accept");
  }

  /** Runs a statement in the database as its superuser, and returns the rows as text. */
  public String sql(String statement) throws IOException {
    return psql(NAME, "--command=" + statement).strip();
  }

  public String addressAndPort() {
    return berth.addressAndPort();
  }

  public Path data() {
    return data;
  }

  public String password() {
    return password;
  }

  /** The process of its latest start. */
  public LocalProcess process() {
    return Objects.requireNonNull(process);
  }

  /** Stops it as a crash would, with no checkpoint, but lets it free its shared memory. */
  @Override
  public void close() throws IOException {
    process().stop("QUIT");
  }

  private void configureAndStart() throws IOException {
    Berth.Tls tls = berth.tls();
    if (tls != null) {
      // These are the names that it looks for.
      handOver(
          Files.write(data.resolve("server.crt"), Files.readAllBytes(tls.certificate())),
          "rw-------");
      handOver(Files.write(data.resolve("server.key"), Files.readAllBytes(tls.key())), "rw-------");
    }
    Files.writeString(
        data.resolve("postgresql.conf"),
        """
        listen_addresses = '%s'
        port = %d
        ssl = %s
        unix_socket_directories = ''
        dynamic_shared_memory_type = mmap
        wal_keep_size = 256MB
        """
            .formatted(berth.address(), berth.port(), tls != null),
        StandardOpenOption.APPEND);
    Files.writeString(
        data.resolve("pg_hba.conf"),
        "%1$s all all all scram-sha-256\n%1$s replication all all scram-sha-256\n"
            .formatted(tls == null ? "host" : "hostssl"));
    start();
  }

  private String psql(String database, String work) throws IOException {
    return launch(
            "psql",
            "--host=" + berth.address(),
            "--port=" + berth.port(),
            "--username=" + SUPERUSER,
            "--dbname=" + database,
            "--set=ON_ERROR_STOP=1",
            "--no-psqlrc",
            "--no-align",
            "--tuples-only",
            work)
        .awaitSuccess();
  }

  private LocalProcess launch(String program, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(berth.prefix());
    if (root) {
      command.addAll(
          List.of("setpriv", "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups"));
    }
    command.add(programs.resolve(program).toString());
    command.addAll(List.of(arguments));
    Map<String, String> environment =
        Map.of("PGPASSWORD", password, "HOME", berth.directory().toString(), "LC_ALL", "C");
    return new LocalProcess(command, environment, berth.directory().resolve(program + ".log"));
  }

  private void handOver(Path path, String mode) throws IOException {
    Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    if (root) {
      Files.setAttribute(path, "unix:uid", NOBODY);
    }
  }
}
