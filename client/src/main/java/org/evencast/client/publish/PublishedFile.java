package org.evencast.client.publish;

import java.nio.file.Path;
import org.evencast.wire.StreamId;

/**
 * A file that is in its place, and recorded as delivered.
 *
 * @param queuedUs when the server queued it, by the server's clock; 0 if that is unknown
 */
public record PublishedFile(StreamId stream, String name, Path path, long size, long queuedUs) {}
