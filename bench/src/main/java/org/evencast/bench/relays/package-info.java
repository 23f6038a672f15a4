/** Measures chains and trees of relays. */
@NullMarked
package org.evencast.bench.relays;

import org.jspecify.annotations.NullMarked;
