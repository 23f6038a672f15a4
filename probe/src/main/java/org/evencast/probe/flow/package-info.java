/** Measures how even a flow is, from the times and sizes of its packets. Does no I/O. */
@NullMarked
package org.evencast.probe.flow;

import org.jspecify.annotations.NullMarked;
