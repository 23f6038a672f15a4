package org.evencast.server.intake;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.evencast.common.units.Rate;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.wire.BundleIndex;

/**
 * The size of a channel's bundles. No file of a bundle is published before all of it has arrived,
 * so that size follows from its time on the air.
 */
public record BundleLimit(long bytes) {
  /** Keeps a bundle in the lane for small objects. */
  static final int MOST_BYTES = 1_000_000;

  /** Shorter would spend much of a thin channel on each object's description and parity. */
  private static final int AIR_SECONDS = 2;

  public static BundleLimit of(Rate link, ChannelConfig channel) {
    Rate cap = channel.maxRate();
    Rate rate = cap != null && cap.compareTo(link) < 0 ? cap : link;
    long onAir = (long) (rate.bytesPerSecond() * AIR_SECONDS);
    return new BundleLimit(Math.min(MOST_BYTES, Math.max(channel.coding().segmentSize(), onAir)));
  }

  /** The most that a file adds to a bundle. */
  public static long weight(String name, long size) {
    return size + name.getBytes(UTF_8).length + BundleIndex.ENTRY_OVERHEAD;
  }

  /** About what a file bears of its bundle's charge against the queue's size. */
  long shareOfOverhead(long size) {
    return SealedObject.DISK_OVERHEAD * Math.min(size, bytes) / bytes;
  }

  /** Cuts a row of small files into bundles. One that is over the limit by itself is alone. */
  public <T> List<List<T>> split(List<T> files, ToLongFunction<T> weight) {
    List<List<T>> bundles = new ArrayList<>();
    int start = 0;
    long filled = 0;
    for (int i = 0; i < files.size(); i++) {
      long added = weight.applyAsLong(files.get(i));
      if (i > start && (filled + added > bytes || i - start == BundleIndex.MAX_FILES)) {
        bundles.add(files.subList(start, i));
        start = i;
        filled = 0;
      }
      filled += added;
    }
    if (start < files.size()) {
      bundles.add(files.subList(start, files.size()));
    }
    return bundles;
  }
}
