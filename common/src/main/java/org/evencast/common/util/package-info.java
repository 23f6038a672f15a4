/** Small data structures that the protocol core needs on both sides. */
@NullMarked
package org.evencast.common.util;

import org.jspecify.annotations.NullMarked;
