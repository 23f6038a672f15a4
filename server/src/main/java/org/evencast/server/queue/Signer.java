package org.evencast.server.queue;

import org.evencast.wire.Statement;

/** The one place where a server vouches for what it says. It is never called on the packet loop. */
@FunctionalInterface
public interface Signer {
  /** For a server without a key. */
  Signer NONE = (kind, statement) -> statement;

  /** Returns the statement as it is to be sent. Any thread may call. */
  byte[] sign(Statement kind, byte[] statement);
}
