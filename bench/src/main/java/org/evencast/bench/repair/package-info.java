/** Cases about repair on the real program: many stations, a bad one, and no return path. */
@NullMarked
package org.evencast.bench.repair;

import org.jspecify.annotations.NullMarked;
