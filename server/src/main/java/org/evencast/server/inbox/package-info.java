/**
 * Finds the complete files in the channels' inboxes. Events and scans only nominate candidates;
 * each is judged when the consumer asks for it, so the judgement is never older than that request.
 */
@NullMarked
package org.evencast.server.inbox;

import org.jspecify.annotations.NullMarked;
