package org.evencast.server.store;

import org.evencast.server.queue.ObjectRow;

/** A range of a retained object that could not be read. */
public record FailedRead(ObjectRow row, long offset, int length) {}
