package org.evencast.common.db;

import java.sql.Connection;
import java.sql.SQLException;

/** A database on another host, which speaks PostgreSQL's dialect. */
@FunctionalInterface
public interface DatabaseServer {
  /** What a connection is for. */
  enum Use {
    /** Each statement sees all that was committed before it. */
    WRITE,
    /** A transaction sees one moment. */
    READ
  }

  /** Connects to the primary, with auto-commit off. No call on the result waits for long. */
  Connection connect(Use use) throws SQLException;
}
