/** Receives one transfer with no configuration file, and says what is missing. */
@NullMarked
package org.evencast.cli.receive;

import org.jspecify.annotations.NullMarked;
