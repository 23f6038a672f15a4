/** Automatic Multicast Tunneling (RFC 7450): its messages, and the gateway's side. No I/O. */
@NullMarked
package org.evencast.reception.amt;

import org.jspecify.annotations.NullMarked;
