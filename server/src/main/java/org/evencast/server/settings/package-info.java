/** Reads and checks a server's configuration, and works out what it implies. */
@NullMarked
package org.evencast.server.settings;

import org.jspecify.annotations.NullMarked;
