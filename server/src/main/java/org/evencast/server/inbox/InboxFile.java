package org.evencast.server.inbox;

import java.nio.file.Path;
import java.time.Instant;

/**
 * A regular file that was complete when it was offered.
 *
 * @param name relative to the inbox, with slashes, and fit for the wire
 */
public record InboxFile(String name, Path path, long size, Instant modified) {}
