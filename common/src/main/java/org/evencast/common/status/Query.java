package org.evencast.common.status;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The parameters of a request. A bad one throws {@link IllegalArgumentException}, for a 400. */
public record Query(Map<String, List<String>> parameters) {
  /** The value, or an empty text. */
  public String text(String name) {
    List<String> values = parameters.getOrDefault(name, List.of());
    return values.isEmpty() ? "" : values.get(0).strip();
  }

  /** One of {@code choices}, or an empty text. */
  public String choice(String name, Collection<String> choices) {
    String value = text(name).toLowerCase(Locale.ROOT);
    if (!value.isEmpty() && !choices.contains(value)) {
      throw new IllegalArgumentException(name + " must be one of: " + String.join(", ", choices));
    }
    return value;
  }

  public int number(String name, int fallback, int most) {
    String value = text(name);
    if (value.isEmpty()) {
      return fallback;
    }
    if (!value.matches("\\d{1,9}") || Integer.parseInt(value) > most) {
      throw new IllegalArgumentException(name + " must be a number from 0 to " + most);
    }
    return Integer.parseInt(value);
  }
}
