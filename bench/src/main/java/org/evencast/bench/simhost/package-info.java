/**
 * Machines, processes and a network on one virtual clock, on one thread. A {@link
 * org.evencast.bench.simhost.SimProcess} is the host that an unchanged daemon runs on.
 */
package org.evencast.bench.simhost;
