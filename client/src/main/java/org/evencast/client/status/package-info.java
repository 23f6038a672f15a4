/** What the client's status page shows and concludes, from copies of the daemon's state. */
@NullMarked
package org.evencast.client.status;

import org.jspecify.annotations.NullMarked;
