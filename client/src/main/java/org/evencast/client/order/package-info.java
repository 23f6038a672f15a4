/** Holds complete objects back until those that were queued before them have been published. */
@NullMarked
package org.evencast.client.order;

import org.jspecify.annotations.NullMarked;
