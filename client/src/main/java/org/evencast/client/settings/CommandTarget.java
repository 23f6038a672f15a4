package org.evencast.client.settings;

import java.time.Duration;
import java.util.List;

/**
 * A subscription's {@code on-file} command.
 *
 * @param words the program and its arguments, with {@link Handling#FIELD fields}
 */
public record CommandTarget(List<String> words, Duration timeout, int concurrency, Duration retry)
    implements HandoffTarget {
  public static final String NAME = "on-file";

  @Override
  public Kind kind() {
    return Kind.COMMAND;
  }

  @Override
  public String name() {
    return NAME;
  }
}
