/** An MQTT broker, as a daemon sees it. The adapters module has the client. */
@NullMarked
package org.evencast.common.broker;

import org.jspecify.annotations.NullMarked;
