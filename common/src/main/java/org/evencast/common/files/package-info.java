/** File names, flushing, the state directory, and the Linux calls that the JDK lacks. */
@NullMarked
package org.evencast.common.files;

import org.jspecify.annotations.NullMarked;
