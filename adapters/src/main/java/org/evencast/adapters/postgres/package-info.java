/** Connections to PostgreSQL. */
@NullMarked
package org.evencast.adapters.postgres;

import org.jspecify.annotations.NullMarked;
