package org.evencast.client.catchup;

import java.net.InetAddress;
import java.net.URI;
import java.util.Objects;
import java.util.function.Supplier;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.common.files.FileNames;
import org.evencast.common.host.Host;
import org.evencast.common.keys.SharedKey;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Knows where a stream's catch-up service is, from the settings or from the stream's status. The
 * packet loop writes it, and any thread may read.
 */
final class ServiceLocator {
  private static final Logger LOG = LoggerFactory.getLogger(Fetcher.class);

  /** What the station's settings allow. */
  record Policy(@Nullable URI configured, boolean returnPath, boolean signed) {}

  private record Announced(@Nullable String url, InetAddress sender) {}

  /** Names this stream's catch-up in the log and in the health. */
  final String subject;

  private final Host host;
  private final StreamLedger stream;
  private final Supplier<@Nullable SharedKey> channelKey;
  private final Policy policy;
  private boolean warned;
  private volatile @Nullable Announced announced;
  private volatile @Nullable CatchUpClient service;
  private volatile long firstRetained;

  ServiceLocator(
      Host host, StreamLedger stream, Supplier<@Nullable SharedKey> channelKey, Policy policy) {
    this.host = host;
    this.stream = stream;
    this.channelKey = channelKey;
    this.policy = policy;
    subject = "catch-up for " + stream.id().channel() + " of " + stream.id().server();
    use(isStock() ? null : policy.configured);
  }

  void onStatus(@Nullable String url, InetAddress sender, long retained) {
    firstRetained = retained;
    Announced latest = new Announced(url, sender);
    if (Objects.equals(latest, announced)) {
      return;
    }
    if (policy.configured == null && policy.returnPath) {
      URI allowed = url == null ? null : ServiceAddress.of(url, sender, policy.signed);
      if (url != null && allowed == null && !warned) {
        warned = true;
        LOG.warn(
            "{}: not using {}, which is not the sender's address; to use it, set 'catch-up' to it",
            subject,
            FileNames.printable(url));
      }
      use(allowed);
    }
    announced = latest;
  }

  /** Whether it is known yet if there is a service. */
  boolean isKnown() {
    return announced != null || isStock();
  }

  @Nullable CatchUpClient service() {
    return service;
  }

  /** The first object that the stream's status says is retained. */
  long firstRetained() {
    return firstRetained;
  }

  boolean hasReturnPath() {
    return policy.returnPath;
  }

  /** A stock NORM sender has no service, and no status that would say so. */
  private boolean isStock() {
    return stream.id().epoch() == 0;
  }

  private void use(@Nullable URI base) {
    service = base == null ? null : new CatchUpClient(host, base, stream.id(), channelKey);
    stream.offerCatchUp(base != null);
  }
}
