/** Asks a running daemon for its status, and puts that into words. */
@NullMarked
package org.evencast.cli.status;

import org.jspecify.annotations.NullMarked;
