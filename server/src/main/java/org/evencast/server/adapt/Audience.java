package org.evencast.server.adapt;

/** Whom a sender waits for. */
public enum Audience {
  /** Most stations. One that cannot keep up must not slow the others, and is held to a budget. */
  SERVICE,

  /** Every receiver that is alive, however slow. */
  EVERYONE
}
