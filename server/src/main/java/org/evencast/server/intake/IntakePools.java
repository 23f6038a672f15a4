package org.evencast.server.intake;

import java.util.concurrent.Executor;
import org.evencast.common.host.Worker;

/**
 * The threads that all channels' intakes share. Each size has its own, so none waits for a larger.
 *
 * @param largeThreads how many threads {@code large} has
 */
public record IntakePools(
    Executor small,
    Executor medium,
    Executor large,
    int largeThreads,
    Executor janitor,
    Worker timer) {}
