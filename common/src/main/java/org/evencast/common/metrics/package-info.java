/** Counters and health, and their export to Prometheus. */
@NullMarked
package org.evencast.common.metrics;

import org.jspecify.annotations.NullMarked;
