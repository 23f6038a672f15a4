package org.evencast.server.intake;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Executor;
import org.evencast.common.host.Host;
import org.evencast.common.host.Worker;
import org.evencast.server.core.Lane;

/**
 * The threads on which a node's channels read and upload. Each size has its own, so none waits for
 * a larger. An upload mostly waits for the bucket, so there are many more than cores.
 */
public final class UploadLanes implements AutoCloseable {
  private static final Map<Lane, Integer> WIDTHS =
      Map.of(Lane.SMALL, 12, Lane.MEDIUM, 4, Lane.LARGE, 2);

  private final Map<Lane, Worker> threads = new EnumMap<>(Lane.class);
  private final Map<Lane, Slots> slots = new EnumMap<>(Lane.class);

  public UploadLanes(Host host) {
    for (Lane lane : List.of(Lane.SMALL, Lane.MEDIUM, Lane.LARGE)) {
      threads.put(
          lane, host.newWorker("upload-" + lane.name().toLowerCase(Locale.ROOT), width(lane)));
      slots.put(lane, newSlots(lane));
    }
  }

  Executor threads(Lane lane) {
    return requireNonNull(threads.get(lane));
  }

  /** All channels share these, which bounds the bundles in memory. */
  Slots shared(Lane lane) {
    return requireNonNull(slots.get(lane));
  }

  /**
   * For one channel, so that its flood waits behind these and not in front of the other channels.
   */
  Slots newSlots(Lane lane) {
    return new Slots(width(lane), threads(lane));
  }

  @Override
  public void close() {
    threads.values().forEach(Worker::close);
  }

  private static int width(Lane lane) {
    return requireNonNull(WIDTHS.get(lane));
  }
}
