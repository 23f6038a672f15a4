/** Sends some files once, with the daemon's queue and channel but no inbox. */
@NullMarked
package org.evencast.server.oneoff;

import org.jspecify.annotations.NullMarked;
