package org.evencast.common.db;

import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;
import org.evencast.common.net.OutageException;
import org.jspecify.annotations.Nullable;

/** Reads a database server. An error that may pass is an {@link OutageException}. */
public final class ServerReader implements Queries {
  private final ServerConnection connection;
  private boolean closed;

  /** It connects at the first query. */
  public ServerReader(DatabaseServer server) {
    connection = new ServerConnection(server, DatabaseServer.Use.READ);
  }

  @Override
  public synchronized <T extends @Nullable Object> T read(Work<T> work) throws IOException {
    if (closed) {
      throw new OutageException("database: the connection is closed", null);
    }
    boolean reused = connection.isOpen();
    try {
      return connection.transaction(work);
    } catch (SQLException e) {
      if (reused) {
        return read(work); // The server may have restarted while the connection was idle.
      }
      Optional<String> outage = ServerFault.outage(e);
      throw outage.isPresent()
          ? new OutageException("database: " + outage.get(), e)
          : new IOException("database: " + e.getMessage(), e);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    connection.close();
  }
}
