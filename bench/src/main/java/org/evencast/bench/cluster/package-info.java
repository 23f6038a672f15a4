/** A cluster on a real PostgreSQL and a real MinIO, and the failures that it must survive. */
@NullMarked
package org.evencast.bench.cluster;

import org.jspecify.annotations.NullMarked;
