/** The commands that list files and ask for them again. */
@NullMarked
package org.evencast.cli.files;

import org.jspecify.annotations.NullMarked;
