package org.evencast.common.db;

import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A connection for reading, which any thread may use. */
public interface Queries extends Closeable {
  /** Runs queries on the calling thread. They all see one moment. */
  <T extends @Nullable Object> T read(Work<T> work) throws IOException;
}
