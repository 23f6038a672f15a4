package org.evencast.common.config;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The keys of a daemon's settings that a reload cannot change. */
public final class FixedKeys<T> {
  private final Map<String, Function<T, @Nullable Object>> values = new TreeMap<>();

  /** {@code key} is its name as the operator is told it. */
  public void add(String key, Function<T, @Nullable Object> value) {
    values.put(key, value);
  }

  /** Those in which two settings differ, in alphabetical order. */
  public List<String> differing(T running, T wanted) {
    return values.entrySet().stream()
        .filter(key -> !Objects.equals(key.getValue().apply(running), key.getValue().apply(wanted)))
        .map(Map.Entry::getKey)
        .toList();
  }
}
