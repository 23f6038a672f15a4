/**
 * Receives groups by the best way that works: native multicast on one or two interfaces, or a
 * relay.
 */
@NullMarked
package org.evencast.reception.via;

import org.jspecify.annotations.NullMarked;
