/** Computes parity symbols and rebuilds source symbols with libnorm's Reed-Solomon code. */
@NullMarked
package org.evencast.fec.code;

import org.jspecify.annotations.NullMarked;
