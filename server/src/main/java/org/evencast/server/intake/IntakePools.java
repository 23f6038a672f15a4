package org.evencast.server.intake;

import java.util.concurrent.Executor;
import org.evencast.common.host.Worker;

/**
 * The threads that all channels' intakes share. Each size has its own, so none waits for a larger.
 */
public record IntakePools(Executor small, Executor medium, Executor large, Worker timer) {}
