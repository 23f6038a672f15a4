/** The rate that finds itself, with real daemons behind real queues. */
@NullMarked
package org.evencast.bench.adapt;

import org.jspecify.annotations.NullMarked;
