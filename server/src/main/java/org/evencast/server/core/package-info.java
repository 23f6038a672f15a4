/**
 * The sending protocol: pacing, scheduling, parity and repair. It does no I/O and is given the
 * time, so the daemon and the simulator drive the same classes. Confined to the packet loop.
 */
@NullMarked
package org.evencast.server.core;

import org.jspecify.annotations.NullMarked;
