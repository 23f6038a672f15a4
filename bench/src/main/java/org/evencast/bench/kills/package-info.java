/** Kills both daemons at random under load, and checks that every file arrives exactly once. */
@NullMarked
package org.evencast.bench.kills;

import org.jspecify.annotations.NullMarked;
