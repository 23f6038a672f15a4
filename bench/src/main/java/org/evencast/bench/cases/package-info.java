/** What every experiment on the real program shares: its frame, and ways to offer it files. */
@NullMarked
package org.evencast.bench.cases;

import org.jspecify.annotations.NullMarked;
