package org.evencast.reception.amt;

import java.net.InetAddress;
import java.util.List;

/** One entry of a membership report (RFC 3376, section 4.2.12; RFC 3810, section 5.2.12). */
public record GroupRecord(Type type, InetAddress group, List<InetAddress> sources) {
  /** In the order of their codes, from 1. */
  public enum Type {
    IS_INCLUDE,
    IS_EXCLUDE,
    TO_INCLUDE,
    TO_EXCLUDE,
    ALLOW,
    BLOCK
  }

  /** A record of the first type for a whole group, of the second for one source. */
  static GroupRecord of(WantedGroup interest, Type whole, Type single) {
    InetAddress source = interest.source();
    return source == null
        ? new GroupRecord(whole, interest.group(), List.of())
        : new GroupRecord(single, interest.group(), List.of(source));
  }
}
