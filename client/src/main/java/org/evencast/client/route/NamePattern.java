package org.evencast.client.route;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A file's name with fields, as Pytroll's trollsift writes them, and {@code {*}} for any text.
 *
 * <p>As there, a field without a width takes as little as it can. A regular expression would take
 * time that grows with a power of the name's length; this tries each piece at each place once.
 */
public final class NamePattern {
  private static final int MOST_FIELDS = 64;
  private static final String ANY = "*";

  /** Literal text, and the field behind it. */
  private record Step(String before, String name, FieldFormat format) {}

  private final String text;
  private final List<Step> steps = new ArrayList<>();
  private final Map<String, FieldFormat> formats = new LinkedHashMap<>();
  private String ending = "";

  /** Throws {@link IllegalArgumentException} with a message for the operator. */
  public NamePattern(String text) {
    this.text = text;
    Map<String, Piece.Field> seen = new HashMap<>();
    for (Piece piece : Piece.split(text)) {
      if (piece instanceof Piece.Literal literal) {
        ending = literal.text();
      } else if (piece instanceof Piece.Field field) {
        check(field, seen.putIfAbsent(field.name(), field));
        FieldFormat format = FieldFormat.of(field);
        steps.add(new Step(ending, field.name(), format));
        formats.put(field.name(), format);
        ending = "";
      }
      if (ending.contains("*") || ending.contains("?")) {
        throw new IllegalArgumentException(
            "* and ? are no wildcards here: write {*} for any text, or {*:1s} for one character");
      }
    }
    formats.remove(ANY);
    if (steps.size() > MOST_FIELDS) {
      throw new IllegalArgumentException("a pattern has at most " + MOST_FIELDS + " fields");
    }
  }

  private static void check(Piece.Field field, Piece.@Nullable Field earlier) {
    if (!field.conversion().isEmpty()) {
      throw new IllegalArgumentException(field + ": a conversion belongs in the directory");
    }
    if (earlier != null && !earlier.equals(field) && !field.name().equals(ANY)) {
      throw new IllegalArgumentException(earlier + " and " + field + " need different names");
    }
  }

  /**
   * The fields of a name that matches, in their order; else null. A pattern without a slash is
   * about the file's own name, in whatever subdirectory.
   */
  public @Nullable Map<String, Object> match(String name) {
    Search search =
        new Search(text.contains("/") ? name : name.substring(name.lastIndexOf('/') + 1));
    return search.matches(0, 0) ? search.fields() : null;
  }

  /** Whether every name matches. */
  public boolean takesAll() {
    return ending.isEmpty()
        && steps.stream().allMatch(step -> step.before.isEmpty() && step.format.shortest() == 0);
  }

  Map<String, FieldFormat> formats() {
    return formats;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof NamePattern pattern && text.equals(pattern.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }

  /** One name's match. Places are counted in characters, as widths are. */
  private final class Search {
    private final int[] name;
    private final int[] starts = new int[steps.size()];
    private final int[] ends = new int[steps.size()];

    /** For each step, the ends of its field from which the rest has been tried. */
    private final BitSet tried = new BitSet();

    Search(String name) {
      this.name = name.codePoints().toArray();
    }

    boolean matches(int index, int from) {
      if (index == steps.size()) {
        return skip(ending, from) == name.length;
      }
      Step step = steps.get(index);
      int start = skip(step.before, from);
      if (start < 0) {
        return false;
      }
      FieldFormat format = step.format;
      boolean unbounded = format.longest() == FieldFormat.UNBOUNDED;
      boolean any = unbounded && step.name.equals(ANY) && format.shortest() == 0;
      for (int end = start; end <= name.length && end - start <= format.longest(); end++) {
        if (end > start && !any && !format.allows(name[end - 1])) {
          return false;
        }
        int place = index * (name.length + 1) + end;
        if (end - start < format.shortest()) {
          continue;
        }
        if (tried.get(place)) {
          if (unbounded) {
            return false; // That try went on to all later ends.
          }
        } else if (unbounded || format.read(text(start, end)) != null) {
          tried.set(place);
          if (matches(index + 1, end)) {
            starts[index] = start;
            ends[index] = end;
            return true;
          }
        }
      }
      return false;
    }

    /** Null if a field that stands twice has two values. */
    @Nullable Map<String, Object> fields() {
      Map<String, Object> fields = new LinkedHashMap<>();
      for (int i = 0; i < steps.size(); i++) {
        Step step = steps.get(i);
        Object value = step.name.equals(ANY) ? null : step.format.read(text(starts[i], ends[i]));
        if (value != null && !fields.computeIfAbsent(step.name, unused -> value).equals(value)) {
          return null;
        }
      }
      return fields;
    }

    /** The place after the literal, or -1 if it does not stand here. */
    private int skip(String literal, int from) {
      int at = from;
      for (int i = 0; i < literal.length(); i += Character.charCount(name[at++])) {
        if (at == name.length || name[at] != literal.codePointAt(i)) {
          return -1;
        }
      }
      return at;
    }

    private String text(int from, int to) {
      return new String(name, from, to - from);
    }
  }
}
