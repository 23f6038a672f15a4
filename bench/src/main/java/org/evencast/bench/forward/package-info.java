/** A station that hands its files on to a real bucket and a real broker. */
@NullMarked
package org.evencast.bench.forward;

import org.jspecify.annotations.NullMarked;
