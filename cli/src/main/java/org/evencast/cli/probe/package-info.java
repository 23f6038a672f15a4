/** The probe's commands and their options. */
@NullMarked
package org.evencast.cli.probe;

import org.jspecify.annotations.NullMarked;
