/** Shows a server and two stations at work, on this host's loopback interface. */
@NullMarked
package org.evencast.cli.demo;

import org.jspecify.annotations.NullMarked;
