package org.evencast.api;

import org.evencast.common.config.ConfigException;

/**
 * Settings are unreadable, wrong or cannot be applied. The message is one line for the operator.
 */
public final class SettingsException extends IllegalArgumentException {
  private static final long serialVersionUID = 1;

  SettingsException(String message) {
    super(message);
  }

  SettingsException(String message, ConfigException cause) {
    super(message, cause);
  }
}
