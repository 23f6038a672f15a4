/** Decides which gateway gets which packet, and when. It does no I/O and is told the time. */
@NullMarked
package org.evencast.relay.core;

import org.jspecify.annotations.NullMarked;
