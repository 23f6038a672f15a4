package org.evencast.bench.simhost;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import org.evencast.common.broker.Broker;
import org.evencast.common.broker.BrokerAddress;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.BucketAddress;
import org.evencast.common.db.DatabaseServer;
import org.evencast.common.db.DatabaseUrl;
import org.evencast.common.host.Services;
import org.jspecify.annotations.Nullable;

/** The other servers of a world, by the names under which daemons ask for them. */
public final class SimServices {
  public @Nullable SimDatabase database;
  public final Map<String, SimBucket> buckets = new HashMap<>();

  /** By their hosts. */
  public final Map<String, SimBroker> brokers = new HashMap<>();

  Services seenBy(SimProcess process) {
    return new Services() {
      @Override
      public DatabaseServer database(DatabaseUrl url) {
        return requireNonNull(database).seenBy(process);
      }

      @Override
      public Bucket bucket(BucketAddress address) {
        return requireNonNull(buckets.get(address.bucket())).clientOf(process);
      }

      @Override
      public Broker broker(BrokerAddress address) {
        return requireNonNull(brokers.get(address.host())).clientOf(process);
      }
    };
  }
}
