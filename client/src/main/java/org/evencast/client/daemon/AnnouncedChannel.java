package org.evencast.client.daemon;

import org.evencast.common.net.GroupAddress;

/** A channel that a server announces. */
public record AnnouncedChannel(
    String server, String channel, GroupAddress address, boolean restricted) {}
