/**
 * What follows a delivery. One durable outbox drives the on-file command and each forward, and
 * retention removes a file only once the outbox owes it to nobody.
 *
 * <pre>
 * ledger -> DeliveryCopier -> Outbox -> a TargetQueue for each target -> its Carrier
 *                               |-> DestinationRetention
 * </pre>
 */
@NullMarked
package org.evencast.client.handoff;

import org.jspecify.annotations.NullMarked;
