/** The certificates that a client trusts. */
@NullMarked
package org.evencast.adapters.tls;

import org.jspecify.annotations.NullMarked;
