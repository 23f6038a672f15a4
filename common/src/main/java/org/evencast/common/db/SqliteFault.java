package org.evencast.common.db;

import java.nio.file.Path;
import org.sqlite.SQLiteException;

/** The kinds of failure that SQLite reports, by what has to be done about them. */
enum SqliteFault {
  FULL("the disk is full; free some space on it"),
  READ_ONLY("it cannot be written; check its permissions and that its disk is mounted for writing"),
  FAILING("the disk is full, read-only or failing; check its free space and the kernel's log"),
  BUSY("another program keeps it in use; end that program's query or transaction"),
  DAMAGED("it is damaged; the daemon sets it aside and rebuilds it when it next starts"),
  /** The work itself is at fault, so running it again would not help. */
  WORK("a statement failed");

  private final String advice;

  SqliteFault(String advice) {
    this.advice = advice;
  }

  static SqliteFault of(Throwable error) {
    for (Throwable e = error; e != null; e = e.getCause()) {
      if (e instanceof SQLiteException sqlite) {
        // The low byte is the primary result code: https://sqlite.org/rescode.html
        return switch (sqlite.getResultCode().code & 0xff) {
          case 13 -> FULL;
          case 3, 8, 14 -> READ_ONLY;
          case 7, 10 -> FAILING;
          case 5, 15 -> BUSY;
          case 11, 26 -> DAMAGED;
          default -> WORK;
        };
      }
    }
    return WORK;
  }

  static String describe(Path file, Throwable error) {
    SqliteFault fault = of(error);
    return "database " + file + ": " + fault.advice + (fault == WORK ? ": " + error : "");
  }
}
