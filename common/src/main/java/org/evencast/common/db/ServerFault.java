package org.evencast.common.db;

import static java.util.Objects.requireNonNullElse;

import java.net.SocketTimeoutException;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.util.Optional;

/** Reads a database server's errors by their SQLSTATE: see appendix A of PostgreSQL's manual. */
final class ServerFault {
  private static final String NO_PRIVILEGE = "42501";
  private static final String NO_SUCH_TABLE = "42P01";

  private ServerFault() {}

  /**
   * Why the server will not work for now. Empty if the work itself is at fault, so that running it
   * again would not help.
   */
  static Optional<String> outage(Throwable error) {
    for (Throwable e = error; e != null; e = e.getCause()) {
      // A batch's error quotes its statement, and has the server's own as its cause.
      if (e instanceof SQLException sql
          && !(e instanceof BatchUpdateException && e.getCause() != null)) {
        return describe(requireNonNullElse(sql.getSQLState(), ""), sql);
      }
    }
    return Optional.empty();
  }

  private static Optional<String> describe(String state, SQLException error) {
    String message = String.valueOf(error.getMessage()).lines().findFirst().orElse("");
    if (state.equals(NO_SUCH_TABLE)) {
      return Optional.of("it has no tables yet; the first node makes them");
    }
    if (error.getCause() instanceof SocketTimeoutException || state.equals("57014")) {
      return Optional.of("it does not answer in time");
    }
    if (state.equals("53100")) {
      return Optional.of("its disk is full");
    }
    boolean faultOfWork = state.matches("|(0A|21|22|23|42).*") && !state.equals(NO_PRIVILEGE);
    return faultOfWork ? Optional.empty() : Optional.of(message);
  }
}
