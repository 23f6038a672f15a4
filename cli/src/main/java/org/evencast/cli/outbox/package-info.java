/** Shows what a station has yet to hand on, and has it retry or forget files. */
@NullMarked
package org.evencast.cli.outbox;

import org.jspecify.annotations.NullMarked;
