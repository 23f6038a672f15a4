package org.evencast.adapters.services;

import org.evencast.adapters.mqtt.MqttBroker;
import org.evencast.adapters.postgres.PostgresServer;
import org.evencast.adapters.s3.S3Bucket;
import org.evencast.common.broker.Broker;
import org.evencast.common.broker.BrokerAddress;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.BucketAddress;
import org.evencast.common.db.DatabaseServer;
import org.evencast.common.db.DatabaseUrl;
import org.evencast.common.host.Services;

/** What {@link java.util.ServiceLoader} finds. */
public final class AdapterServices implements Services {
  @Override
  public DatabaseServer database(DatabaseUrl url) {
    return new PostgresServer(url);
  }

  @Override
  public Bucket bucket(BucketAddress address) {
    return S3Bucket.open(address);
  }

  @Override
  public Broker broker(BrokerAddress address) {
    return new MqttBroker(address);
  }
}
