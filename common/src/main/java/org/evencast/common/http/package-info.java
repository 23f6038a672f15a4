/** A small read-only HTTP server for health, metrics, status and catch-up. */
@NullMarked
package org.evencast.common.http;

import org.jspecify.annotations.NullMarked;
