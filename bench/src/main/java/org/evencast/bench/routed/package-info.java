/** The service across real multicast routers, which are virtual machines in the lab. */
@NullMarked
package org.evencast.bench.routed;

import org.jspecify.annotations.NullMarked;
