/**
 * Kills both daemons or cuts their power, at random and under load, and checks that every file
 * arrives exactly once.
 */
@NullMarked
package org.evencast.bench.kills;

import org.jspecify.annotations.NullMarked;
