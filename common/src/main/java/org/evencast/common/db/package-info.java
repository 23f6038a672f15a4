/** A daemon's SQLite database: one writing thread that outlasts disk trouble, and short readers. */
@NullMarked
package org.evencast.common.db;

import org.jspecify.annotations.NullMarked;
