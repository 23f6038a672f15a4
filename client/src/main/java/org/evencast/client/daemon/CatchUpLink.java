package org.evencast.client.daemon;

import java.util.concurrent.CompletableFuture;
import org.evencast.client.catchup.StreamAccess;
import org.evencast.client.ledger.PartialObject;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.client.pipeline.Incoming;
import org.evencast.common.keys.SharedKey;
import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.Layout;
import org.evencast.wire.Statement;
import org.jspecify.annotations.Nullable;

/** Carries catch-up's calls for one stream to the packet loop, which owns the limits. */
final class CatchUpLink implements StreamAccess {
  // Blocks of 256 kB, for an object of which multicast brought nothing.
  private static final int SEGMENT = 8192;
  private static final int BLOCK = 32;

  private final Station station;
  private final StreamDriver driver;
  private final StreamLedger ledger;

  CatchUpLink(Station station, StreamDriver driver) {
    this.station = station;
    this.driver = driver;
    this.ledger = driver.ledger();
  }

  @Override
  public CompletableFuture<Admission> admit(Description description) {
    return CompletableFuture.supplyAsync(() -> findRoom(description), station.loop());
  }

  @Override
  public boolean believes(byte[] info) {
    return station.access().isAuthentic(Statement.DESCRIPTION, info);
  }

  @Override
  public @Nullable SharedKey channelKey() {
    return station.access().channelKey(ledger.id());
  }

  @Override
  public void release(Slot slot, @Nullable PartialObject left) {
    station
        .loop()
        .execute(
            () -> {
              station.receiver().unreserve(slot.layout().size());
              if (left != null) {
                station.leftovers().keep(ledger, left);
              } else {
                // Multicast may have been slower to let go of it than catch-up was to start.
                station.leftovers().take(ledger, slot.object());
              }
            });
  }

  @Override
  public void handBack(Ranges objects) {
    evict(objects);
    eachRun(objects, driver::wantAgain);
  }

  @Override
  public void evict(Ranges objects) {
    eachRun(objects, (from, to) -> station.leftovers().remove(ledger, from, to));
  }

  private Admission findRoom(Description description) {
    long object = description.position().object();
    long size = description.size();
    if (!driver.accepts(description)) {
      return Refusal.NOT_NOW;
    }
    ledger.described(description);
    if (size > station.settings().limits().staging().bytes()
        || size > Layout.maxSize(SEGMENT, BLOCK)) {
      return Refusal.TOO_LARGE;
    }
    if (!driver.isFree(object) || station.ledger().isCongested()) {
      return Refusal.NOT_NOW;
    }
    PartialObject partial = station.leftovers().take(ledger, object);
    if (partial != null && partial.layout().size() != size) {
      station.pipeline().remove(ledger, object);
      partial = null;
    }
    if (!station.receiver().reserve(size)) {
      if (partial != null) {
        station.pipeline().remove(ledger, object);
      }
      return Refusal.NOT_NOW;
    }
    Layout layout = partial != null ? partial.layout() : new Layout(size, SEGMENT, BLOCK);
    Incoming incoming =
        station.pipeline().open(ledger, object, layout, driver.directory(), partial);
    return new Slot(object, incoming, layout, partial != null ? partial.blocks() : new Ranges());
  }

  private interface RunAction {
    void apply(long from, long to);
  }

  private void eachRun(Ranges objects, RunAction action) {
    station
        .loop()
        .execute(
            () -> {
              for (int run = 0; run < objects.runs(); run++) {
                action.apply(objects.start(run), objects.end(run));
              }
            });
  }
}
