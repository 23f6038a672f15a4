package org.evencast.dist;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.evencast.cli.command.Main;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/** Writes the generated part of the packages' {@code share} directory. */
public final class GeneratedFiles {
  private GeneratedFiles() {}

  /** Takes the version, the directory of sample configurations and the directory to write. */
  public static void main(String[] args) throws IOException {
    String version = args[0];
    Path samples = Path.of(args[1]);
    Path share = Path.of(args[2]);
    CommandLine evencast = Main.commandLine();

    for (CommandSpec command : Commands.tree(evencast.getCommandSpec())) {
      String page = "man/man1/" + command.qualifiedName("-") + ".1.gz";
      write(share.resolve(page), ManPage.of(command, version));
    }
    write(
        share.resolve("bash-completion/completions/evencast"),
        AutoComplete.bash("evencast", evencast));
    write(
        share.resolve("zsh/site-functions/_evencast"), ZshCompletion.of(evencast.getCommandSpec()));
    for (String daemon : List.of("server", "client", "relay")) {
      String sample = Files.readString(samples.resolve(daemon + ".toml"));
      write(share.resolve("evencast/etc/" + daemon + ".toml"), forService(sample, daemon));
    }
  }

  /** A sample keeps its data beside itself, and a service may not write in /etc. */
  private static String forService(String sample, String daemon) {
    String home = "/var/lib/evencast/" + daemon;
    return sample
        .replaceAll("(?m)^state = \"[^\"]*\" *", "state = \"" + home + "/state\"   ")
        .replaceAll("(?m)^((?:# )?(?:inbox|directory) = \")(?!/)", "$1" + home + "/");
  }

  private static void write(Path file, String text) throws IOException {
    Files.createDirectories(file.getParent());
    try (OutputStream plain = Files.newOutputStream(file);
        OutputStream out = file.toString().endsWith(".gz") ? new GZIPOutputStream(plain) : plain) {
      out.write(text.getBytes(UTF_8));
    }
  }
}
