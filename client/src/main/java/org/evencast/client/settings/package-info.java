/** Reads client.toml, and decides which subscription a channel belongs to. */
@NullMarked
package org.evencast.client.settings;

import org.jspecify.annotations.NullMarked;
