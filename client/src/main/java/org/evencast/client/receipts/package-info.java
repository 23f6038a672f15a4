/**
 * Follows the ledger, and keeps from it each channel's daily totals and the journal of receipts
 * that the server gets.
 */
@NullMarked
package org.evencast.client.receipts;

import org.jspecify.annotations.NullMarked;
