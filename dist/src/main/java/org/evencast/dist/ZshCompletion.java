package org.evencast.dist;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/**
 * A completion function for zsh. Picocli's script for bash serves zsh only if a user sources it,
 * and shows no descriptions.
 */
final class ZshCompletion {
  private ZshCompletion() {}

  static String of(CommandSpec root) {
    return "#compdef %s\n\n%s\n%s \"$@\"\n"
        .formatted(
            root.name(),
            Commands.tree(root).stream().map(ZshCompletion::function).collect(joining("\n")),
            name(root));
  }

  private static String function(CommandSpec command) {
    List<String> specs = new ArrayList<>();
    for (OptionSpec option : Commands.options(command)) {
      Stream.of(option.names()).forEach(name -> specs.add(spec(option, name)));
    }
    for (PositionalParamSpec parameter : command.positionalParameters()) {
      specs.add((parameter.isMultiValue() ? "*" : "") + value(parameter));
    }
    String dispatch = "";
    if (!Commands.children(command).isEmpty()) {
      specs.addAll(List.of("1:command:->command", "*::argument:->argument"));
      dispatch = dispatch(command);
    }
    return """
        %s() {
          local context state state_descr line
          local -A opt_args
          _arguments -s -S %s && return
        %s}
        """
        .formatted(name(command), words(specs.stream()), dispatch);
  }

  private static String dispatch(CommandSpec command) {
    Stream<String> children =
        Commands.children(command).stream()
            .map(child -> child.name() + ":" + Commands.summary(child));
    return """
          local -a subcommands
          subcommands=(%s)
          case $state in
            command) _describe command subcommands ;;
            argument) (( $+functions[%2$s_$words[1]] )) && %2$s_$words[1] ;;
          esac
        """
        .formatted(words(children), name(command));
  }

  private static String spec(OptionSpec option, String name) {
    String help = "[" + escape(Commands.description(option)) + "]";
    if (option.arity().max() == 0) {
      return name + help;
    }
    String repeats = option.isMultiValue() ? "*" : "";
    return repeats + name + (name.startsWith("--") ? "=" : "+") + help + value(option);
  }

  private static String value(ArgSpec argument) {
    Class<?> type = argument.auxiliaryTypes()[0];
    String action = " ";
    if (type == Path.class) {
      action = "_files";
    } else if (type.isEnum()) {
      action =
          Stream.of(type.getEnumConstants())
              .map(constant -> constant.toString().toLowerCase(Locale.ROOT))
              .collect(joining(" ", "(", ")"));
    } else if (argument instanceof OptionSpec option
        && option.longestName().equals("--interface")) {
      action = "_net_interfaces";
    }
    return ":" + escape(argument.paramLabel()) + ":" + action;
  }

  private static String name(CommandSpec command) {
    return "__" + command.qualifiedName("_");
  }

  private static String words(Stream<String> texts) {
    return texts.map(text -> "\\\n    '" + text.replace("'", "'\\''") + "'").collect(joining(" "));
  }

  private static String escape(String text) {
    return text.replaceAll("[\\[\\]:\\\\]", "\\\\$0");
  }
}
