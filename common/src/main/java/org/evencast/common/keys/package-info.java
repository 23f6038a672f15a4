/**
 * Key files, signatures and ciphers, built from the JDK's primitives. See
 * docs/internals/protocol.md.
 */
@NullMarked
package org.evencast.common.keys;

import org.jspecify.annotations.NullMarked;
