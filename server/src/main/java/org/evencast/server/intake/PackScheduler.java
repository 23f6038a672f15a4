package org.evencast.server.intake;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.evencast.server.core.Lane;

/**
 * Gives taken files to the {@link Packer}, on the thread for their size, so that none waits for a
 * larger one. Small ones are packed within the intake's turn, to which this is confined.
 */
final class PackScheduler {
  /** Small objects are flushed together, up to so many and so large. */
  static final int GROUP_OBJECTS = 64;

  private static final long GROUP_BYTES = 4 << 20;

  /** A bundle of this many files is worth a second core. */
  private static final int FLOOD_FILES = 100;

  private final Packer packer;
  private final SerialExecutor medium;
  private final SideBySide large;
  private final SerialExecutor inOrder;
  private final BooleanSupplier keepsOrder;
  private final List<TakenFiles> group = new ArrayList<>();

  /** While {@code keepsOrder} holds, all takes are packed one after another. */
  PackScheduler(Packer packer, IntakePools pools, BooleanSupplier keepsOrder) {
    this.keepsOrder = keepsOrder;
    inOrder = new SerialExecutor(pools.large());
    this.packer = packer;
    medium = new SerialExecutor(pools.medium());
    large = new SideBySide(pools.large(), pools.largeThreads());
  }

  void add(TakenFiles take) {
    Lane lane = Lane.of(take.bytes());
    if (keepsOrder.getAsBoolean()) {
      inOrder.execute(() -> packer.pack(List.of(take)));
    } else if (lane == Lane.LARGE) {
      large.execute(() -> packer.store(List.of(take)), packer::queue);
    } else if (lane == Lane.MEDIUM || (take.names().size() >= FLOOD_FILES && medium.isIdle())) {
      medium.execute(() -> packer.pack(List.of(take)));
    } else if (packer.hasFailed(take)) {
      // Alone, so that one which can never be flushed does not fail the others again.
      packer.pack(List.of(take));
    } else {
      group.add(take);
      if (group.size() >= GROUP_OBJECTS
          || group.stream().mapToLong(TakenFiles::bytes).sum() >= GROUP_BYTES) {
        packGroup();
      }
    }
  }

  /** Packs the small objects that wait for company. */
  void packGroup() {
    if (!group.isEmpty()) {
      packer.pack(group);
      group.clear();
    }
  }

  /** Any thread may call. The result completes once nothing is being packed beside the turn. */
  CompletableFuture<?> close() {
    return CompletableFuture.allOf(medium.close(), large.close(), inOrder.close());
  }
}
