/** Cases that show the main job on the real program: whole files, the wire and kinds of network. */
@NullMarked
package org.evencast.bench.delivery;

import org.jspecify.annotations.NullMarked;
