/** Offers retained objects over plain, cacheable HTTP. */
@NullMarked
package org.evencast.server.catchup;

import org.jspecify.annotations.NullMarked;
