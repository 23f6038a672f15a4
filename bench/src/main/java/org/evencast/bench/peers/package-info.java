/**
 * Runs Evencast beside UFTP, udpcast and libnorm on the same work, each with the best settings that
 * a search finds on this host, and beside a floor that shows what the cores allow.
 */
@NullMarked
package org.evencast.bench.peers;

import org.jspecify.annotations.NullMarked;
