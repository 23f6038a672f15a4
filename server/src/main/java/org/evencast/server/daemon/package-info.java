/**
 * Drives the protocol core with real sockets, files and threads, as a daemon or for one transfer.
 */
@NullMarked
package org.evencast.server.daemon;

import org.jspecify.annotations.NullMarked;
