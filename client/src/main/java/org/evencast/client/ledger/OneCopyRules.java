package org.evencast.client.ledger;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.evencast.client.settings.OneCopySettings;
import org.evencast.client.settings.Subscription;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/** Tells the state thread which streams fall under {@code duplicates}, and which are silent. */
final class OneCopyRules {
  private final LongFunction<Optional<StreamId>> streams;
  private volatile Function<StreamId, Optional<Subscription>> subscriptions =
      id -> Optional.empty();
  private volatile List<Long> scopes = List.of();
  private volatile Set<Long> silentStreams = Set.of();

  OneCopyRules(LongFunction<Optional<StreamId>> streams) {
    this.streams = streams;
  }

  void subscribe(List<Subscription> all, Function<StreamId, Optional<Subscription>> ofStream) {
    subscriptions = ofStream;
    scopes =
        all.stream()
            .filter(subscription -> subscription.handling().oneCopy() != null)
            .map(OneCopyRule::scopeOf)
            .toList();
  }

  /** Whether any subscription has the key. */
  boolean areInUse() {
    return !scopes.isEmpty();
  }

  List<Long> scopes() {
    return scopes;
  }

  /** Null if the stream's subscription lacks the key. */
  @Nullable OneCopyRule of(long stream) {
    StreamId id = areInUse() ? streams.apply(stream).orElse(null) : null;
    Subscription subscription = id == null ? null : subscriptions.apply(id).orElse(null);
    OneCopySettings settings = subscription == null ? null : subscription.handling().oneCopy();
    if (id == null || subscription == null || settings == null) {
      return null;
    }
    return new OneCopyRule(
        OneCopyRule.scopeOf(subscription),
        id.channelId(),
        settings.memory().toMillis(),
        settings.lossWait().toMillis(),
        subscription.handling());
  }

  boolean isSilent(long stream) {
    return silentStreams.contains(stream);
  }

  /** Returns those that have just fallen silent. */
  List<Long> noteSilent(Set<Long> silent) {
    List<Long> fresh = silent.stream().filter(stream -> !isSilent(stream)).sorted().toList();
    silentStreams = silent;
    return fresh;
  }
}
