/** The commands that only a cluster has. */
@NullMarked
package org.evencast.cli.cluster;

import org.jspecify.annotations.NullMarked;
