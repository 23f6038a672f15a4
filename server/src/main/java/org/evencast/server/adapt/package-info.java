/** Finds the rate that the stations can take, from their reports. It does no I/O. */
@NullMarked
package org.evencast.server.adapt;

import org.jspecify.annotations.NullMarked;
