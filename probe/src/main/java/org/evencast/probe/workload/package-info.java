/** The standard workload: which files it holds, what is in them, and a generator for inboxes. */
@NullMarked
package org.evencast.probe.workload;

import org.jspecify.annotations.NullMarked;
