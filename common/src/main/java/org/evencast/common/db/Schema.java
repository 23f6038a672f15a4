package org.evencast.common.db;

import java.util.List;

/**
 * What a database holds.
 *
 * @param applicationId tells the server's database from the client's and from other programs'
 * @param migrations scripts of one or more statements; the Nth brings version N - 1 to version N
 */
public record Schema(int applicationId, List<String> migrations) {
  public Schema {
    migrations = List.copyOf(migrations);
  }

  int version() {
    return migrations.size();
  }
}
