/** Makes the threads and pools that work beside the packet loop. */
@NullMarked
package org.evencast.common.threads;

import org.jspecify.annotations.NullMarked;
