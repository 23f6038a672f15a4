package org.evencast.common.db;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Statements that take effect together or not at all. Work may be rolled back and run again, so it
 * must change nothing outside the database: act on its result instead.
 */
@FunctionalInterface
public interface Work<T extends @Nullable Object> {
  T run(Sql sql) throws SQLException;
}
