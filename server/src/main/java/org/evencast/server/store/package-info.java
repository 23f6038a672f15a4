/**
 * What a server keeps on disk: the files of each channel, and the database that queues and numbers
 * them.
 */
@NullMarked
package org.evencast.server.store;

import org.jspecify.annotations.NullMarked;
