package org.evencast.common.config;

import java.nio.file.Path;

/** A fault in the configuration. Its message is one line, fit to show to the operator as it is. */
public final class ConfigException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public ConfigException(String message) {
    super(message.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]+", " "));
  }

  /** A fault at a line of a file, or with line 0 in the file as a whole. */
  public ConfigException(Path file, int line, String message) {
    this(file + (line > 0 ? ":" + line : "") + ": " + message);
  }
}
