/** Shows that a station recovers: from time away, and from a link that overran its limits. */
@NullMarked
package org.evencast.bench.recovery;

import org.jspecify.annotations.NullMarked;
