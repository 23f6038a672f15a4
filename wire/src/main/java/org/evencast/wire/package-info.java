/**
 * The wire format: NORM (RFC 5740) and Evencast's messages inside it. Bytes in, values out; no I/O.
 */
@NullMarked
package org.evencast.wire;

import org.jspecify.annotations.NullMarked;
