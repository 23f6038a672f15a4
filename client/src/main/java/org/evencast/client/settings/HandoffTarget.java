package org.evencast.client.settings;

import java.time.Duration;

/** Something that gets each of a subscription's files: its command, or one of its forwards. */
public sealed interface HandoffTarget permits CommandTarget, BucketTarget, BrokerTarget {

  /** The outbox stores these names. */
  enum Kind {
    COMMAND,
    UPLOAD,
    ANNOUNCEMENT
  }

  Kind kind();

  /** Tells it from the subscription's other targets. It holds no secret. */
  String name();

  /** For how long a file is tried again, if it fails while the target itself is well. */
  Duration retry();
}
