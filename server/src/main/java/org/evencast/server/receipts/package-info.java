/**
 * Stores the stations' receipts and daily totals, and answers from them what each station has got.
 */
@NullMarked
package org.evencast.server.receipts;

import org.jspecify.annotations.NullMarked;
