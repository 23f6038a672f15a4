/**
 * The receiving protocol: reassembly, limits and NACKs. It does no I/O and is given the time, so
 * the daemon and the simulator drive the same classes. Confined to the packet loop.
 */
@NullMarked
package org.evencast.client.core;

import org.jspecify.annotations.NullMarked;
