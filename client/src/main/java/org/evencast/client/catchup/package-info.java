/** Fetches over HTTP what multicast gave up, and takes an operator's requests to ask again. */
@NullMarked
package org.evencast.client.catchup;

import org.jspecify.annotations.NullMarked;
