package org.evencast.server.core;

import java.util.List;
import org.evencast.wire.FileList;
import org.evencast.wire.Position;

/**
 * One unasked transmission of an object.
 *
 * @param position the object's number and that of its first file
 * @param firstBlock where to start: 0, or what {@link ChannelPort#progressed} said before a restart
 * @param files its files, for the file lists
 */
public record Pass(
    Outgoing object, Position position, Lane lane, int firstBlock, List<FileList.Entry> files) {}
