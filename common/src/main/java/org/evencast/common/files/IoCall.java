package org.evencast.common.files;

import java.io.IOException;

/** Something to be run that gives a value, or fails in its I/O. */
@FunctionalInterface
public interface IoCall<T> {
  T run() throws IOException;
}
