package org.evencast.cli.demo;

import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A real MinIO server with one bucket. It can be stopped, and started again with its objects. */
public final class LocalMinio implements AutoCloseable {
  public static final String BUCKET = "products";
  public static final String ACCESS_KEY = "evencast";

  static final String HOW_TO_INSTALL =
      "MinIO: micromamba create -p DIR -c conda-forge minio-server, and put DIR/bin on the PATH";

  private final Berth berth;
  private final Path program;
  private final String secretKey = UUID.randomUUID().toString();
  private @Nullable LocalProcess process;

  private LocalMinio(Berth berth, Path program) {
    this.berth = berth;
    this.program = program;
  }

  /** On the PATH, or in {@code .ci/minio} of the source tree that this code was built in. */
  static Optional<Path> find() {
    return LocalProcess.onPath("minio")
        .or(
            () ->
                Stream.iterate(codeLocation(), Objects::nonNull, Path::getParent)
                    .filter(above -> Files.exists(above.resolve("cli/pom.xml")))
                    .limit(1)
                    .map(tree -> tree.resolve(".ci/minio/bin/minio"))
                    .filter(Files::isExecutable)
                    .findFirst());
  }

  /** Starts a new one, and waits until it is ready. */
  public static LocalMinio create(Berth berth) throws IOException {
    Path program = find().orElseThrow(() -> new IOException("install " + HOW_TO_INSTALL));
    Path certificates = Files.createDirectories(berth.directory().resolve("certificates"));
    Berth.Tls tls = berth.tls();
    if (tls != null) {
      Files.copy(tls.certificate(), certificates.resolve("public.crt"));
      Files.copy(tls.key(), certificates.resolve("private.key"));
    }
    LocalMinio minio = new LocalMinio(berth, program);
    minio.start();
    return minio;
  }

  /** The directory that holds the objects of one at this berth. A disk may be mounted there. */
  public static Path drive(Berth berth) {
    return berth.directory().resolve("drive");
  }

  public void start() throws IOException {
    Path home = berth.directory();
    List<String> command = new ArrayList<>(berth.prefix());
    // A directory at the top of the drive is a bucket. Only behind the prefix is the drive seen.
    command.addAll(List.of("sh", "-ec", "mkdir -p \"$0\"; exec \"$@\""));
    command.add(drive(berth).resolve(BUCKET).toString());
    command.addAll(List.of(program.toString(), "server", "--address", berth.addressAndPort()));
    command.addAll(List.of("--certs-dir", home.resolve("certificates").toString()));
    command.add(drive(berth).toString());
    Map<String, String> environment =
        Map.of(
            "HOME",
            home.toString(),
            "MINIO_ROOT_USER",
            ACCESS_KEY,
            "MINIO_ROOT_PASSWORD",
            secretKey,
            "MINIO_BROWSER",
            "off",
            "MINIO_UPDATE",
            "off",
            "MINIO_CALLHOME_ENABLE",
            "off");
    process = new LocalProcess(command, environment, home.resolve("minio.log"));
    process.awaitOutput("API: ");
  }

  public URI endpoint() {
    return URI.create((berth.tls() == null ? "http://" : "https://") + berth.addressAndPort());
  }

  public String secretKey() {
    return secretKey;
  }

  /** What a client's process needs. It then looks for nothing in a cloud or in the user's files. */
  public Map<String, String> clientEnvironment() {
    return Map.of(
        "AWS_ACCESS_KEY_ID",
        ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY",
        secretKey,
        "AWS_CONFIG_FILE",
        berth.directory().resolve("absent").toString(),
        "AWS_SHARED_CREDENTIALS_FILE",
        berth.directory().resolve("absent").toString(),
        "AWS_CA_BUNDLE",
        berth.tls() == null ? "" : berth.tls().certificate().toString(),
        "AWS_EC2_METADATA_DISABLED",
        "true");
  }

  /** The process of its latest start. */
  public LocalProcess process() {
    return Objects.requireNonNull(process);
  }

  @Override
  public void close() throws IOException {
    process().kill();
  }

  private static Path codeLocation() {
    try {
      return Path.of(LocalMinio.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
