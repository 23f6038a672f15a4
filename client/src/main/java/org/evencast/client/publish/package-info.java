/** Verifies staged objects and moves their files into place, each exactly once. */
@NullMarked
package org.evencast.client.publish;

import org.jspecify.annotations.NullMarked;
