/** Takes files from an inbox into the store, and hashes or bundles them. */
@NullMarked
package org.evencast.server.intake;

import org.jspecify.annotations.NullMarked;
