/** The evencast command and its subcommands. */
@NullMarked
package org.evencast.cli.command;

import org.jspecify.annotations.NullMarked;
