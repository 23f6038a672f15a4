/** Runs the relay: its sockets, its upstream, its metrics and its health. */
@NullMarked
package org.evencast.relay.daemon;

import org.jspecify.annotations.NullMarked;
