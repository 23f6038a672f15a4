/** Moves a lone server's state into a cluster, and back. */
@NullMarked
package org.evencast.server.move;

import org.jspecify.annotations.NullMarked;
