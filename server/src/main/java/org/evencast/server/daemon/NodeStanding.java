package org.evencast.server.daemon;

import java.util.Set;
import org.evencast.server.cluster.ClusterView;

/**
 * A node's place in its cluster.
 *
 * @param sending whether this node has the channels on the air
 * @param fullChannels those whose files wait in this node's inbox for room in the queue
 */
record NodeStanding(
    String node,
    boolean sending,
    ClusterView cluster,
    Set<String> fullChannels,
    boolean queuesEmpty) {}
