package org.evencast.client.daemon;

import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executor;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.publish.FileListener;
import org.evencast.client.publish.StreamSubscriptions;
import org.evencast.client.settings.Route;
import org.evencast.client.settings.Subscription;
import org.evencast.common.metrics.ArrivalWatch;
import org.evencast.common.metrics.ArrivalWatch.Source;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/** Tells an {@link ArrivalWatch} what the subscriptions expect, and what has arrived. */
record ExpectedProducts(ArrivalWatch watch) implements FileListener {
  @Override
  public void arrived(StreamId stream, Subscription subscription, @Nullable Route route) {
    if (subscription.sorting().expectEvery() != null) {
      watch.arrived(sourceOf(subscription, stream));
    }
    if (route != null && route.expectEvery() != null) {
      watch.arrived(sourceOf(subscription, route));
    }
  }

  /** About once a second, which follows reloads and new channels. */
  void tick(StreamSubscriptions subscriptions, Ledger ledger, Executor disk) {
    Map<Source, Duration> expected = new LinkedHashMap<>();
    Set<Subscription> heard = new HashSet<>();
    if (subscriptions.all().stream().anyMatch(s -> s.sorting().expectEvery() != null)) {
      // The ledger, unlike the announcements, still knows the channels of a server that has died.
      for (StreamLedger stream : ledger.streams()) {
        Subscription taker = subscriptions.of(stream.id()).orElse(null);
        if (taker != null && taker.sorting().expectEvery() != null) {
          expected.put(sourceOf(taker, stream.id()), taker.sorting().expectEvery());
          heard.add(taker);
        }
      }
    }
    for (Subscription subscription : subscriptions.all()) {
      Duration every = subscription.sorting().expectEvery();
      if (every != null && !heard.contains(subscription)) {
        expected.put(Source.channel(subscription.channel()), every);
      }
      for (Route route : subscription.sorting().routes()) {
        if (route.expectEvery() != null) {
          expected.put(sourceOf(subscription, route), route.expectEvery());
        }
      }
    }
    watch.expect(expected);
    watch.tick(disk);
  }

  private static Source sourceOf(Subscription subscription, StreamId stream) {
    return Source.channel(subscription.nameOf(stream));
  }

  private static Source sourceOf(Subscription subscription, Route route) {
    return new Source(subscription.key(), route.match().toString());
  }
}
