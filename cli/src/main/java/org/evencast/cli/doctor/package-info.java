/** Finds out why nothing arrives, and says what would mend it. It changes nothing. */
@NullMarked
package org.evencast.cli.doctor;

import org.jspecify.annotations.NullMarked;
