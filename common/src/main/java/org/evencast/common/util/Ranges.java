package org.evencast.common.util;

import java.util.Arrays;

/** A set of numbers, kept as sorted half-open runs, so its memory follows its holes. */
public final class Ranges {
  /** What {@link #next} returns when no member is left. */
  public static final long NONE = Long.MAX_VALUE;

  // Starts at even indexes and ends at odd ones, strictly rising.
  private long[] edges = new long[4];
  private int length;

  public static Ranges of(long from, long to) {
    Ranges ranges = new Ranges();
    ranges.add(from, to);
    return ranges;
  }

  public Ranges copy() {
    Ranges copy = new Ranges();
    copy.edges = Arrays.copyOf(edges, Math.max(4, length));
    copy.length = length;
    return copy;
  }

  public boolean isEmpty() {
    return length == 0;
  }

  public int runs() {
    return length / 2;
  }

  public long start(int run) {
    return edges[2 * run];
  }

  /** The first number after the run. */
  public long end(int run) {
    return edges[2 * run + 1];
  }

  /** How many numbers the set holds. */
  public long count() {
    long count = 0;
    for (int run = 0; run < runs(); run++) {
      count += end(run) - start(run);
    }
    return count;
  }

  public boolean contains(long number) {
    return (edgesUpTo(number) & 1) == 1;
  }

  public boolean covers(long from, long to) {
    return nextAbsent(from) >= to;
  }

  /** The lowest member from {@code number} on, or {@link #NONE}. */
  public long next(long number) {
    int index = edgesUpTo(number);
    if ((index & 1) == 1) {
      return number;
    }
    return index == length ? NONE : edges[index];
  }

  /** The lowest number from {@code number} on that is no member. */
  public long nextAbsent(long number) {
    int index = edgesUpTo(number);
    return (index & 1) == 1 ? edges[index] : number;
  }

  public void add(long number) {
    add(number, number + 1);
  }

  public void add(long from, long to) {
    set(from, to, 1);
  }

  public void addAll(Ranges other) {
    for (int run = 0; run < other.runs(); run++) {
      add(other.start(run), other.end(run));
    }
  }

  /** {@code other} must not be this set. */
  public void removeAll(Ranges other) {
    for (int run = 0; run < other.runs(); run++) {
      remove(other.start(run), other.end(run));
    }
  }

  public void remove(long number) {
    remove(number, number + 1);
  }

  public void remove(long from, long to) {
    set(from, to, 0);
  }

  /** An edge is needed at either end only where the neighbour's membership differs. */
  private void set(long from, long to, int member) {
    if (from >= to) {
      return;
    }
    int left = edgesUpTo(from - 1);
    int right = edgesUpTo(to);
    int leftEdge = (left & 1) ^ member;
    int rightEdge = (right & 1) ^ member;
    int tail = left + leftEdge + rightEdge;
    int newLength = tail + length - right;
    if (newLength > edges.length) {
      edges = Arrays.copyOf(edges, 2 * newLength);
    }
    System.arraycopy(edges, right, edges, tail, length - right);
    if (leftEdge == 1) {
      edges[left] = from;
    }
    if (rightEdge == 1) {
      edges[tail - 1] = to;
    }
    length = newLength;
  }

  private int edgesUpTo(long number) {
    int index = Arrays.binarySearch(edges, 0, length, number);
    return index >= 0 ? index + 1 : -index - 1;
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (int run = 0; run < runs(); run++) {
      text.append('[').append(start(run)).append(',').append(end(run)).append(')');
    }
    return text.toString();
  }

  /** The first number of each run and the number after its last, all rising. */
  public long[] edges() {
    return Arrays.copyOf(edges, length);
  }

  /** Its members from {@code from} to before {@code to}. */
  public Ranges within(long from, long to) {
    Ranges part = new Ranges();
    for (long at = next(from); at < to; at = next(nextAbsent(at))) {
      part.add(at, Math.min(to, nextAbsent(at)));
    }
    return part;
  }

  /** The numbers from {@code from} to before {@code to} that are no members. */
  public Ranges absent(long from, long to) {
    Ranges holes = new Ranges();
    for (long at = nextAbsent(from); at < to; at = nextAbsent(Math.min(to, next(at)))) {
      holes.add(at, Math.min(to, next(at)));
    }
    return holes;
  }
}
