/** What follows a delivery: the on-file command, and retention of delivered files. */
@NullMarked
package org.evencast.client.handoff;

import org.jspecify.annotations.NullMarked;
