/** Cases about pace, latency, speed and growth on the real program. */
@NullMarked
package org.evencast.bench.speed;

import org.jspecify.annotations.NullMarked;
