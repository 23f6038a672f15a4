/**
 * Decides what a channel sends next, which number it gets, when it expires and how long it is
 * retained. It does no I/O: it is told the time, and its storage is behind an interface.
 */
@NullMarked
package org.evencast.server.queue;

import org.jspecify.annotations.NullMarked;
