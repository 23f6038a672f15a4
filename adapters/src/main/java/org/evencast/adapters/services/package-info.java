/** Offers the adapters to the daemons, which do not depend on them. */
@NullMarked
package org.evencast.adapters.services;

import org.jspecify.annotations.NullMarked;
