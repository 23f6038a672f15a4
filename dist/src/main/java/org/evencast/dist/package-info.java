/**
 * Writes the packages' man pages, shell completion and service configurations at build time, from
 * the real commands and samples. None of this code ships.
 */
@NullMarked
package org.evencast.dist;

import org.jspecify.annotations.NullMarked;
