/** Runs Evencast beside UFTP, udpcast and libnorm on the same work. */
@NullMarked
package org.evencast.bench.peers;

import org.jspecify.annotations.NullMarked;
