/** Measures what compression gains on real samples, and what it costs where it gains nothing. */
@NullMarked
package org.evencast.bench.compression;

import org.jspecify.annotations.NullMarked;
