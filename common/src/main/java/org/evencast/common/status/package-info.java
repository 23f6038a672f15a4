/** What both daemons' status pages share: the routes, the recent history and the page itself. */
@NullMarked
package org.evencast.common.status;

import org.jspecify.annotations.NullMarked;
