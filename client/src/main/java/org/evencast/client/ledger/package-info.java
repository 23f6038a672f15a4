/** Accounts for every file of the subscribed channels, in a SQLite database of bounded size. */
@NullMarked
package org.evencast.client.ledger;

import org.jspecify.annotations.NullMarked;
