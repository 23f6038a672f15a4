/** Rates, sizes and times, read and written as people write them. */
@NullMarked
package org.evencast.common.units;

import org.jspecify.annotations.NullMarked;
