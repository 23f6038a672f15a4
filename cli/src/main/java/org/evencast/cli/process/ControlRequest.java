package org.evencast.cli.process;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.evencast.common.files.DiskErrors;
import picocli.CommandLine;

/**
 * What a command asks of a running daemon. It travels as a file in the state directory, so asking
 * takes the right to write there, and no port offers it.
 */
public record ControlRequest(String action, List<String> arguments) {
  static final String DIRECTORY = "reload";
  static final String SUFFIX = ".request";

  private static final int MOST_BYTES = 4 << 20;
  private static final Duration PICK_UP = Duration.ofSeconds(10);
  private static final ObjectMapper JSON = new ObjectMapper();

  /** The daemon's answer, with the status for the command to exit with. */
  public record Answer(int status, String text) {
    /** Returns the status. */
    public int printTo(CommandLine command) {
      (status == 0 ? command.getOut() : command.getErr()).printf("%s%n", text);
      return status;
    }
  }

  /** Hands it to the daemon of a state directory, and waits so long for it to be carried out. */
  public Answer sendTo(Path state, Duration patience) throws IOException, InterruptedException {
    Path request = state.resolve(DIRECTORY).resolve(UUID.randomUUID() + SUFFIX);
    Path answer = answerTo(request);
    String absent = "No daemon answers in " + state + "; is it running, and with this 'state'?";
    if (Files.notExists(state.resolve(DIRECTORY))) {
      throw new IOException(absent);
    }
    try {
      write(this, request);
    } catch (IOException e) {
      throw new IOException(
          "Cannot ask for a " + action + ": " + DiskErrors.describe(request, e), e);
    }

    try {
      for (long startNs = System.nanoTime(); Files.notExists(answer); Thread.sleep(20)) {
        boolean taken = Files.notExists(request);
        if (System.nanoTime() - startNs > (taken ? patience : PICK_UP).toNanos()) {
          throw new IOException(
              taken ? "The daemon took the request, and has not answered; see its log" : absent);
        }
      }
      return JSON.readValue(Files.readAllBytes(answer), Answer.class);
    } finally {
      Files.deleteIfExists(request);
      Files.deleteIfExists(answer);
    }
  }

  /** An empty file asks for a reload. */
  static ControlRequest read(Path request) throws IOException {
    if (Files.size(request) > MOST_BYTES) {
      throw new IOException("it is too long");
    }
    byte[] bytes = Files.readAllBytes(request);
    return bytes.length == 0
        ? new ControlRequest(Reload.ACTION, List.of())
        : JSON.readValue(bytes, ControlRequest.class);
  }

  static void answer(Path request, Answer answer) throws IOException {
    write(answer, answerTo(request));
  }

  private static Path answerTo(Path request) {
    return request.resolveSibling(request.getFileName().toString().replace(SUFFIX, ".answer"));
  }

  /** The other side may run as another user, whatever this one's umask. */
  private static void write(Object value, Path file) throws IOException {
    Path draft =
        Files.write(
            file.resolveSibling(file.getFileName() + ".draft"), JSON.writeValueAsBytes(value));
    Files.setPosixFilePermissions(draft, PosixFilePermissions.fromString("rw-r--r--"));
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
  }
}
