/** Stands between the sockets and the core: verifies signatures and opens restricted channels. */
@NullMarked
package org.evencast.client.access;

import org.jspecify.annotations.NullMarked;
