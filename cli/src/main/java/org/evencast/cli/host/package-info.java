/** Reads what Linux tells of this host's network. */
@NullMarked
package org.evencast.cli.host;

import org.jspecify.annotations.NullMarked;
