/** Takes each object through staging and publishing on workers, one step at a time. */
@NullMarked
package org.evencast.client.pipeline;

import org.jspecify.annotations.NullMarked;
