/**
 * The whole service in one deterministic simulation. A seed gives a {@link
 * org.evencast.bench.histories.History}: a plan, files, and faults. The classes that end in
 * "Checker" only watch, and know nothing of which fault comes when.
 */
@NullMarked
package org.evencast.bench.histories;

import org.jspecify.annotations.NullMarked;
