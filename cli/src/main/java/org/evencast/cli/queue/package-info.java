/** The command by which an operator changes a server's queue, and the daemon's side of it. */
@NullMarked
package org.evencast.cli.queue;

import org.jspecify.annotations.NullMarked;
