package org.evencast.common.host;

import org.evencast.common.broker.Broker;
import org.evencast.common.broker.BrokerAddress;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.BucketAddress;
import org.evencast.common.db.DatabaseServer;
import org.evencast.common.db.DatabaseUrl;

/**
 * The clients of other servers. They are found at run time, so that a program which needs none of
 * them does not have to carry them.
 */
public interface Services {
  /** It connects to nothing yet. */
  DatabaseServer database(DatabaseUrl url);

  /** It connects to nothing yet. */
  Bucket bucket(BucketAddress address);

  /** It connects to nothing yet. */
  Broker broker(BrokerAddress address);
}
