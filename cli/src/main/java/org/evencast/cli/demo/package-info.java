/**
 * Shows a server or a cluster at work, on this host's loopback interface. The lab starts its
 * databases and buckets with the launchers here too.
 */
@NullMarked
package org.evencast.cli.demo;

import org.jspecify.annotations.NullMarked;
