package org.evencast.client.core;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * How far a stream had come at some times of the server's day. The files between two points are
 * taken to have been sent evenly. Two points at the same file enclose a time with nothing sent.
 *
 * @param points in the order of their files
 */
public record SendTimeline(List<Point> points) {
  public static final SendTimeline EMPTY = new SendTimeline(List.of());

  /** Room for a status's 12 marks and the pauses of some hours, in about 200 bytes on disk. */
  public static final int MAX_POINTS = 32;

  /** Added to a point's age when thinning, so that the last minute does not take every place. */
  private static final double LEAST_AGE_MS = 60_000;

  /** At {@code timeMs} the files before {@code nextFile} had been begun, and no others. */
  public record Point(long nextFile, long timeMs) {}

  public SendTimeline {
    points = List.copyOf(points);
  }

  public boolean isEmpty() {
    return points.isEmpty();
  }

  public Point last() {
    return points.get(points.size() - 1);
  }

  /** Goes on to a later point, and keeps to {@link #MAX_POINTS}. An earlier point is ignored. */
  public SendTimeline then(Point point) {
    if (!isEmpty() && !isAfter(point, last())) {
      return this;
    }
    List<Point> longer = new ArrayList<>(points);
    if (points.size() > 1 && points.get(points.size() - 2).nextFile == point.nextFile) {
      longer.remove(points.size() - 1); // The pause goes on.
    }
    longer.add(point);
    if (longer.size() > MAX_POINTS) {
      longer.remove(leastTelling(longer));
    }
    return new SendTimeline(longer);
  }

  /** Adds a point anywhere, unless its time contradicts those around it. */
  public SendTimeline with(Point point) {
    int at = 0;
    while (at < points.size() && isAfter(point, points.get(at))) {
      at++;
    }
    if ((at > 0 && points.get(at - 1).timeMs > point.timeMs)
        || (at < points.size() && points.get(at).timeMs < point.timeMs)) {
      return this;
    }
    List<Point> more = new ArrayList<>(points);
    more.add(at, point);
    return new SendTimeline(more);
  }

  /** When the file was begun. One beyond either end has the time of that end. */
  public OptionalLong timeOf(long file) {
    for (int i = 0; i < points.size(); i++) {
      Point after = points.get(i);
      if (after.nextFile > file) {
        return OptionalLong.of(i == 0 ? after.timeMs : between(points.get(i - 1), after, file + 1));
      }
    }
    return isEmpty() ? OptionalLong.empty() : OptionalLong.of(last().timeMs);
  }

  private static boolean isAfter(Point point, Point other) {
    return point.nextFile == other.nextFile
        ? point.timeMs > other.timeMs
        : point.nextFile > other.nextFile;
  }

  private static long between(Point from, Point to, long nextFile) {
    double share = (nextFile - from.nextFile) / (double) (to.nextFile - from.nextFile);
    return from.timeMs + Math.round(share * (to.timeMs - from.timeMs));
  }

  /** The inner point that its neighbours predict best, for its age. */
  private static int leastTelling(List<Point> points) {
    long latestMs = points.get(points.size() - 1).timeMs;
    int least = 1;
    double leastWeight = Double.MAX_VALUE;
    for (int i = 1; i < points.size() - 1; i++) {
      Point point = points.get(i);
      long predictedMs = between(points.get(i - 1), points.get(i + 1), point.nextFile);
      double weight =
          Math.abs(point.timeMs - predictedMs) / (Math.abs(latestMs - point.timeMs) + LEAST_AGE_MS);
      if (weight < leastWeight) {
        leastWeight = weight;
        least = i;
      }
    }
    return least;
  }
}
