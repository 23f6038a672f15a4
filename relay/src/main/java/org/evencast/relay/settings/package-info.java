/** Reads and checks relay.toml. */
@NullMarked
package org.evencast.relay.settings;

import org.jspecify.annotations.NullMarked;
