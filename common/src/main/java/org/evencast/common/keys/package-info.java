/** Key files, signatures and ciphers, built from the JDK's primitives. See docs/security.md. */
@NullMarked
package org.evencast.common.keys;

import org.jspecify.annotations.NullMarked;
