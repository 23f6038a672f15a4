/**
 * Carries out an operator's orders to a channel's queue: withdraw, expedite, resend, pause and
 * resume.
 */
@NullMarked
package org.evencast.server.orders;

import org.jspecify.annotations.NullMarked;
