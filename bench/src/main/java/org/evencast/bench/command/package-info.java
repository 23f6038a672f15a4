/** The bench command: one subcommand for each benchmark. */
@NullMarked
package org.evencast.bench.command;

import org.jspecify.annotations.NullMarked;
