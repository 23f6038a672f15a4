package org.evencast.bench.histories;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import org.evencast.bench.simhost.SimBroker;
import org.evencast.bench.simhost.SimBucket;
import org.evencast.bench.simhost.World;
import org.evencast.wire.Sha256;

/**
 * A station's bucket and broker. Nothing is announced wrongly or before its upload, and in the end
 * each name's latest version has been both uploaded and announced.
 */
final class ForwardChecker {
  private static final String BASE_URL = "https://archive.example.org/";
  private static final ObjectMapper JSON = new ObjectMapper();

  final SimBucket bucket;
  final SimBroker broker;
  private final World world;
  private final String station;
  private final Producer producer;
  private final Set<Product.Key> announced = new HashSet<>();

  ForwardChecker(World world, String station, Producer producer) {
    this.world = world;
    this.station = station;
    this.producer = producer;
    bucket = new SimBucket(world);
    broker = new SimBroker(world, (topic, payload) -> world.attempt(() -> hear(topic, payload)));
    world.services.buckets.put(station, bucket);
    world.services.brokers.put(station, broker);
  }

  /** The end of a subscription. Each reload changes the topic, so that the backlog must move. */
  String settings(int reloads) {
    return """
        [[subscribe.forward]]
        to = "s3://%1$s/{channel}"
        concurrency = %3$d
        [[subscribe.forward]]
        to = "mqtt://%1$s/%2$d/{channel}"
        base-url = "%4$s{channel}"
        retry = "5 s"
        """
        .formatted(station, reloads, 1 + reloads % 4, BASE_URL);
  }

  /** What is amiss with a product that is the last of its name to have been published. */
  Optional<String> complaint(Product latest) {
    if (!Arrays.equals(bucket.content(keyOf(latest.key)), latest.content)) {
      return Optional.of("not uploaded: " + latest + " at " + station);
    }
    return announced.contains(latest.key)
        ? Optional.empty()
        : Optional.of("not announced: " + latest + " at " + station);
  }

  private void hear(String topic, byte[] payload) throws IOException {
    JsonNode message = JSON.readTree(payload);
    String channel = topic.substring(topic.indexOf('/') + 1);
    String path = URI.create(message.at("/links/0/href").asText()).getPath();
    Product.Key key =
        new Product.Key(
            channel, path.substring(channel.length() + 2), message.at("/links/0/length").asLong());
    Product product = producer.products().get(key);
    if (product == null
        || !Arrays.equals(
            Sha256.newDigest().digest(product.content),
            message.at("/properties/integrity/value").binaryValue())) {
      world.fail("wrong announcement: " + station + " sent " + message);
    } else if (!bucket.hasEverHeld(keyOf(key), product.content)) {
      world.fail("early announcement: " + station + " has not uploaded " + product);
    }
    announced.add(key);
  }

  private static String keyOf(Product.Key product) {
    return product.channel() + "/" + product.name();
  }
}
