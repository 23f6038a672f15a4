/** A small read-only HTTP server for health, metrics and status. */
@NullMarked
package org.evencast.common.http;

import org.jspecify.annotations.NullMarked;
