/**
 * Makes the threads and pools of a daemon, and tells its health when one of them fails or is stuck.
 */
@NullMarked
package org.evencast.common.threads;

import org.jspecify.annotations.NullMarked;
