/**
 * The simulator: the production core of one server and many stations on a virtual clock. A seed
 * replays a run exactly.
 */
@NullMarked
package org.evencast.bench.sim;

import org.jspecify.annotations.NullMarked;
