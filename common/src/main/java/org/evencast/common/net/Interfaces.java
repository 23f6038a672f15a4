package org.evencast.common.net;

import java.util.List;
import org.evencast.common.config.Section;

/** The key {@code interface}, which names one interface or two. */
public final class Interfaces {
  private static final String KEY = "interface";

  private Interfaces() {}

  /** Reads the key. It is empty only if it is neither there nor {@code required}. */
  public static List<String> read(Section top, boolean required) {
    List<String> names = top.strings(KEY, List.of());
    if (names.isEmpty() && required) {
      throw top.error(KEY, "this key is required");
    }
    if (names.size() > 2 || (names.size() == 2 && isSame(names.get(0), names.get(1)))) {
      throw top.error(KEY, "name one interface, or two different ones");
    }
    return names;
  }

  /** Whether two names, either of which may be an address, stand for one interface. */
  public static boolean isSame(String one, String other) {
    return one.equals(other) || Link.lookUp(one).isSameDevice(Link.lookUp(other));
  }

  /** A line of warning for each that cannot be used now. */
  public static List<String> warnings(List<String> names, String waiter) {
    return names.stream()
        .flatMap(name -> Link.lookUp(name).problem().stream())
        .map(problem -> "  warning: " + problem + "; the " + waiter + " would wait for it")
        .toList();
  }
}
