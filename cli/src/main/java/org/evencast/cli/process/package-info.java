/** The life of the process: its log, its native libraries and how it stops. */
@NullMarked
package org.evencast.cli.process;

import org.jspecify.annotations.NullMarked;
