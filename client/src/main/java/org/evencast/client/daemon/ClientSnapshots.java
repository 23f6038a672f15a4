package org.evencast.client.daemon;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.RejectedExecutionException;
import org.evencast.client.core.ReceiverCore;
import org.evencast.client.settings.Limits;
import org.evencast.common.metrics.Health;
import org.evencast.common.net.PacketLoop;
import org.jspecify.annotations.Nullable;

/** Lets any thread see the station: as it is, or as it was when it stopped. */
final class ClientSnapshots {
  private final PacketLoop loop;
  private final JoinedChannels channels;
  private final ReceiverCore receiver;
  private final FileListeners listeners;
  private final Health health;
  private final Limits limits;
  private volatile @Nullable ClientSnapshot last;

  ClientSnapshots(
      PacketLoop loop,
      JoinedChannels channels,
      ReceiverCore receiver,
      FileListeners listeners,
      Health health,
      Limits limits) {
    this.loop = loop;
    this.channels = channels;
    this.receiver = receiver;
    this.listeners = listeners;
    this.health = health;
    this.limits = limits;
  }

  ClientSnapshot take() {
    try {
      return last != null ? last : loop.call(this::read);
    } catch (RejectedExecutionException e) {
      return Optional.ofNullable(last).orElseThrow(() -> e);
    }
  }

  /** It does not need the packet loop, which may be what is stuck. */
  List<String> problems() {
    ClientSnapshot stopped = last;
    return stopped != null ? stopped.problems() : health.reasons();
  }

  /** On the packet loop, before the channels are left. */
  void keepLast() {
    last = read();
  }

  private ClientSnapshot read() {
    return new ClientSnapshot(
        channels.offers(),
        channels.snapshot(loop.clock().nanos()),
        health.reasons(),
        listeners.deliveredFiles.get(),
        listeners.deliveredBytes.get(),
        receiver.incomplete(),
        receiver.stagingBytes(),
        receiver.memoryBytes(),
        limits);
  }
}
