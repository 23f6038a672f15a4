/** Reads TOML configuration files, with errors that name the file, the line and the remedy. */
@NullMarked
package org.evencast.common.config;

import org.jspecify.annotations.NullMarked;
