/**
 * Writes and reads the zstd frame (RFC 8878) that a compressed object is. It is all that Evencast
 * uses of the zstd library.
 */
@NullMarked
package org.evencast.common.zstd;

import org.jspecify.annotations.NullMarked;
