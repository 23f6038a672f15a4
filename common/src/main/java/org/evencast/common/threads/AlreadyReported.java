package org.evencast.common.threads;

/** Marks an exception that whoever made it has already logged and accounted for. */
public interface AlreadyReported {}
