/** Measures Reed-Solomon coding beside JavaReedSolomon and ISA-L. */
@NullMarked
package org.evencast.bench.fec;

import org.jspecify.annotations.NullMarked;
