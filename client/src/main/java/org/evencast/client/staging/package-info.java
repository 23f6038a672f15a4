/** Keeps objects on disk, out of sight, until they are whole. */
@NullMarked
package org.evencast.client.staging;

import org.jspecify.annotations.NullMarked;
