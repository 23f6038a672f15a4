/** What the server's status page shows and concludes, from copies of the daemon's state. */
@NullMarked
package org.evencast.server.status;

import org.jspecify.annotations.NullMarked;
