/**
 * A station's journal of receipts and daily totals, as bytes and as values. The server keeps a copy
 * of it.
 */
@NullMarked
package org.evencast.wire.receipts;

import org.jspecify.annotations.NullMarked;
