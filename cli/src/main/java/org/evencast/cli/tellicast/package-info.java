/** Turns a TelliCast station's settings into a client.toml. */
@NullMarked
package org.evencast.cli.tellicast;

import org.jspecify.annotations.NullMarked;
