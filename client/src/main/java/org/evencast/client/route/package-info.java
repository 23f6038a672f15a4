/** Reads fields from a file's name, and makes the name of a directory from them. Does no I/O. */
@NullMarked
package org.evencast.client.route;

import org.jspecify.annotations.NullMarked;
