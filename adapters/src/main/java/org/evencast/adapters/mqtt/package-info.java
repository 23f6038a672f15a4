/** The client of an MQTT broker. */
@NullMarked
package org.evencast.adapters.mqtt;

import org.jspecify.annotations.NullMarked;
