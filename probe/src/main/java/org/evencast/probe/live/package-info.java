/** Sends test flows, and measures what arrives on a socket. */
@NullMarked
package org.evencast.probe.live;

import org.jspecify.annotations.NullMarked;
