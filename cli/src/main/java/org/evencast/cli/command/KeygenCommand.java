package org.evencast.cli.command;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.keys.KeyFiles;
import org.evencast.common.keys.KeyType;
import org.evencast.common.keys.OwnKey;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Makes a key pair. */
@Command(
    name = "keygen",
    description = "Makes a server's signing key, or a station's key for restricted channels.")
final class KeygenCommand implements Callable<Integer> {
  @Option(
      names = "--station",
      description = "Make a station's X25519 key, not a server's Ed25519 key.")
  private boolean station;

  @Parameters(
      arity = "0..1",
      paramLabel = "FILE",
      description =
          "The private key's file (default: server.key or station.key). The public key goes beside it, as .pub.")
  private @Nullable Path file;

  @Spec private CommandSpec spec;

  @Override
  public Integer call() throws IOException {
    Path usual = Path.of(station ? "station.key" : "server.key");
    Path target = file == null ? usual : Files.isDirectory(file) ? file.resolve(usual) : file;
    if (target.toString().endsWith(".pub")) {
      throw new ParameterException(
          spec.commandLine(), "name the private key's file, such as " + usual);
    }
    Path publicFile;
    try {
      Files.createDirectories(target.toAbsolutePath().getParent());
      publicFile =
          KeyFiles.create(target, OwnKey.generate(station ? KeyType.STATION : KeyType.SERVER));
    } catch (FileAlreadyExistsException e) {
      throw new IOException(e.getFile() + " exists, and keygen never replaces a file", e);
    } catch (IOException e) {
      throw new IOException(DiskErrors.describe(target, e), e);
    }
    PrintWriter out = spec.commandLine().getOut();
    out.printf("%s is private: name it as key in %s.toml%n", target, station ? "client" : "server");
    out.printf(
        "%s is public: %s%n",
        publicFile,
        station
            ? "the server's operator adds it to a channel's stations"
            : "name it as trust in each client.toml");
    out.flush();
    return 0;
  }
}
