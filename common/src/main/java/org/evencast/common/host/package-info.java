/**
 * All that a daemon takes from the machine that it runs on. {@link
 * org.evencast.common.host.SystemHost} is the real one, and the simulator supplies another.
 */
package org.evencast.common.host;
