/**
 * What a server keeps on disk: the files of each channel, and the database that holds their queue.
 */
@NullMarked
package org.evencast.server.store;

import org.jspecify.annotations.NullMarked;
