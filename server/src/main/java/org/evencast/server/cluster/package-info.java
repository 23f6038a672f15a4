/**
 * Makes several nodes one server: their database, their bucket, and the lease that lets one of them
 * send.
 */
@NullMarked
package org.evencast.server.cluster;

import org.jspecify.annotations.NullMarked;
