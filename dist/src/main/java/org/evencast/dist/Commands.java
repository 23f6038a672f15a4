package org.evencast.dist;

import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** What {@code --help} shows of Picocli's model. */
final class Commands {
  private Commands() {}

  /** A command and all those below it. */
  static List<CommandSpec> tree(CommandSpec command) {
    return Stream.concat(
            Stream.of(command), children(command).stream().flatMap(child -> tree(child).stream()))
        .toList();
  }

  static List<CommandSpec> children(CommandSpec command) {
    return command.subcommands().values().stream()
        .distinct()
        .map(CommandLine::getCommandSpec)
        .filter(child -> !child.usageMessage().hidden())
        .toList();
  }

  static List<OptionSpec> options(CommandSpec command) {
    return command.options().stream().filter(option -> !option.hidden()).toList();
  }

  /** A command's first sentence, without its full stop. */
  static String summary(CommandSpec command) {
    String header = prose(command.usageMessage().header());
    String text = header.isEmpty() ? prose(command.usageMessage().description()) : header;
    return text.split("\\.( |$)", 2)[0];
  }

  static String description(ArgSpec argument) {
    return prose(argument.description());
  }

  /** Picocli's lines are format strings. */
  static String text(String... lines) {
    return String.join("\n", lines).replace("%n", "\n").replace("%%", "%");
  }

  static String prose(String... lines) {
    return text(lines).strip().replaceAll("\\s+", " ");
  }
}
