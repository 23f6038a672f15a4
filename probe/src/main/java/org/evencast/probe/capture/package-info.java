/** Reads the UDP datagrams in pcap and pcapng files. */
@NullMarked
package org.evencast.probe.capture;

import org.jspecify.annotations.NullMarked;
