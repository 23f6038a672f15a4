package org.evencast.client.core;

import java.util.random.RandomGenerator;
import org.evencast.common.util.TokenBucket;

/**
 * What the streams of one client draw on together.
 *
 * @param nackBudget limits the NACKs of all streams
 * @param wake asks the driver to poll soon
 */
record ReceiverResources(
    ReceiverSettings settings,
    StagingLimits staging,
    BlockMemory memory,
    TokenBucket nackBudget,
    RandomGenerator random,
    Runnable wake,
    ReceiptSenders receipts) {}
