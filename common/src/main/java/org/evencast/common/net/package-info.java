/** The packet loop and its UDP sockets: all that the daemons know of Netty's datagram transport. */
@NullMarked
package org.evencast.common.net;

import org.jspecify.annotations.NullMarked;
