package org.evencast.server.intake;

import org.evencast.common.metrics.Counters;
import org.evencast.common.units.Rate;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.settings.ChannelConfig;

/** A channel, as an intake sees it. Any thread may call. */
public interface IntakeChannel {
  ChannelConfig config();

  Rate linkRate();

  /** What the recorded queue counts against its limit. */
  long queuedBytes();

  Counters<QueueCounter> counters();
}
