package org.evencast.client.settings;

import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.common.config.Section;
import org.evencast.common.units.ByteSize;
import org.evencast.common.util.Glob;
import org.jspecify.annotations.Nullable;

/**
 * Which of a subscription's files are wanted, and what happens to them in their place.
 *
 * @param include patterns of which a name must match one; none takes every name
 * @param onFile a program and its arguments, with fields in braces; empty for none
 * @param oneCopy null if every feed's copy of a file is published
 */
public record Handling(
    List<String> include,
    List<String> exclude,
    IfExists ifExists,
    @Nullable Duration retain,
    @Nullable ByteSize retainSize,
    List<String> onFile,
    Duration onFileTimeout,
    int onFileConcurrency,
    OutboxSettings outbox,
    @Nullable OneCopySettings oneCopy) {

  public static final Handling DEFAULT =
      new Handling(
          List.of(),
          List.of(),
          IfExists.REPLACE,
          null,
          null,
          List.of(),
          Duration.ofMinutes(1),
          2,
          OutboxSettings.DEFAULT,
          null);

  /** The fields of an {@code on-file} argument. Other braces are left to the program. */
  public static final Pattern FIELD = Pattern.compile("\\{(path|name|channel|size)}");

  private static final int MAX_CONCURRENCY = 64;
  private static final Duration SECOND = Duration.ofSeconds(1);

  /** What to do when a file's name is taken. */
  public enum IfExists {
    REPLACE,
    KEEP,
    NUMBER
  }

  static Handling read(Section section) {
    return new Handling(
        section.strings("include", List.of()),
        section.strings("exclude", List.of()),
        section.choice("if-exists", DEFAULT.ifExists),
        section.has("retain")
            ? section.duration("retain", SECOND, SECOND, Duration.ofDays(36_500))
            : null,
        section.has("retain-size")
            ? section.size("retain-size", new ByteSize(1), new ByteSize(1), new ByteSize(1L << 60))
            : null,
        readCommand(section),
        section.duration("on-file-timeout", DEFAULT.onFileTimeout, SECOND, Duration.ofDays(1)),
        section.integer("on-file-concurrency", DEFAULT.onFileConcurrency, 1, MAX_CONCURRENCY),
        OutboxSettings.read(section),
        OneCopySettings.read(section));
  }

  public boolean wants(String name) {
    return (include.isEmpty() || matchesAny(include, name)) && !matchesAny(exclude, name);
  }

  /** What gets each of its files: the command, and then the forwards. */
  public List<HandoffTarget> targets() {
    List<HandoffTarget> targets = new ArrayList<>();
    if (!onFile.isEmpty()) {
      targets.add(
          new CommandTarget(onFile, onFileTimeout, onFileConcurrency, outbox.onFileRetry()));
    }
    targets.addAll(outbox.forwards());
    return targets;
  }

  /** Whether anything follows a delivery. */
  public boolean needsHandoff() {
    return retains() || !targets().isEmpty();
  }

  public boolean retains() {
    return retain != null || retainSize != null;
  }

  /** A pattern without a slash is about the file's own name, in whatever subdirectory. */
  static boolean matchesAny(List<String> patterns, String name) {
    for (String pattern : patterns) {
      int start = pattern.contains("/") ? 0 : name.lastIndexOf('/') + 1;
      if (Glob.matches(pattern, name.substring(start))) {
        return true;
      }
    }
    return false;
  }

  private static List<String> readCommand(Section section) {
    List<String> words = new ArrayList<>(section.strings("on-file", List.of()));
    if (words.isEmpty()) {
      return List.of();
    }
    String program = words.get(0);
    if (program.isBlank() || FIELD.matcher(program).find()) {
      throw section.error("on-file", "the first word must name a program, without fields");
    }
    if (program.contains(" ") && !Files.exists(section.resolve(program))) {
      throw section.error(
          "on-file", "no shell splits this: write a list, like [\"gzip\", \"-k\", \"{path}\"]");
    }
    if (program.contains("/")) {
      words.set(0, section.resolve(program).toString());
    }
    if (words.stream().map(FIELD::matcher).noneMatch(Matcher::find)) {
      words.add("{path}");
    }
    return List.copyOf(words);
  }
}
