package org.evencast.server.core;

/**
 * A channel takes turns among its lanes, so a large file does not hold up a small one. Within a
 * lane, objects go in the order of their admission.
 */
public enum Lane {
  SMALL,
  MEDIUM,
  LARGE,
  /** Objects that are sent again, unasked, for one-way links. */
  REPEAT;

  /** The lane of a first pass. A channel for stock receivers uses {@link #SMALL} alone. */
  public static Lane of(long size) {
    return size <= 3 << 19 ? SMALL : size <= 64 << 20 ? MEDIUM : LARGE;
  }
}
