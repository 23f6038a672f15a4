package org.evencast.cli.files;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.evencast.common.util.Glob;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The options that choose files. Different options must all match; of one option, any value. */
final class Selection {
  @Option(
      names = "--state",
      split = ",",
      paramLabel = "STATE",
      description = "Only files in this state, or these, separated by commas.")
  List<String> states = new ArrayList<>();

  @Option(
      names = "--channel",
      paramLabel = "NAME",
      description = "Only this channel; * stands for any text and ? for one character.")
  List<String> channels = new ArrayList<>();

  @Option(
      names = "--name",
      paramLabel = "PATTERN",
      description = "Only files with this name, with or without its directories; takes * and ?.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--since",
      paramLabel = "TIME",
      converter = TimeArgument.class,
      description =
          "Only files that entered their state since then: 1h, 2025-01-25T22:30Z, or a UTC date.")
  @Nullable Instant since;

  @Option(
      names = "--until",
      paramLabel = "TIME",
      converter = TimeArgument.class,
      description = "Only files that entered their state before then. A date means its start.")
  @Nullable Instant until;

  /** Refuses a state that is not among {@code known}. */
  void checkStates(CommandLine command, List<String> known) {
    states.replaceAll(state -> state.strip().toLowerCase(Locale.ROOT));
    for (String state : states) {
      if (!known.contains(state)) {
        throw new CommandLine.ParameterException(
            command, "--state takes " + String.join(", ", known) + " here, not '" + state + "'");
      }
    }
  }

  boolean matches(FileLine line) {
    return matchesState(line.state())
        && matchesChannel(line.channel())
        && (since == null || !line.time().isBefore(since))
        && (until == null || line.time().isBefore(until))
        && (names.isEmpty() || (line.name() != null && matchesName(line.name())));
  }

  boolean matchesState(String state) {
    return states.isEmpty() || states.contains(state);
  }

  boolean matchesChannel(String channel) {
    return channels.isEmpty() || channels.stream().anyMatch(glob -> Glob.matches(glob, channel));
  }

  /** Whether it asks for something that only a file's own row can tell. */
  boolean needsRows() {
    return since != null || until != null || !names.isEmpty();
  }

  private boolean matchesName(String name) {
    return names.stream().anyMatch(glob -> Glob.matchesFile(glob, name));
  }
}
