package org.evencast.bench.sim;

import java.time.Duration;
import java.util.Iterator;
import java.util.Map;
import java.util.function.LongFunction;
import org.evencast.common.units.Rate;
import org.evencast.probe.workload.StandardWorkload;
import org.evencast.probe.workload.WorkloadFile;
import org.evencast.server.core.Protection;

/** What to simulate. The defaults are one station on a clean link with the standard workload. */
final class Scenario {
  long seed = 1;
  int stations = 1;
  Rate rate = Rate.parse("300 Mb/s");
  Duration roundTrip = Duration.ofMillis(20);

  /** The files, from the seed. */
  LongFunction<Iterator<WorkloadFile>> workload = StandardWorkload::new;

  /** How long files are offered, and the share of the rate that their source packets take. */
  Duration duration = Duration.ofSeconds(10);

  double load = 0.8;
  Protection protection = Protection.AUTO;
  Duration retain = Duration.ofHours(1);

  /** The delay before each object is sent once more; zero for never. */
  Duration repeatAfter = Duration.ZERO;

  long firstObject;
  boolean nack = true;
  int maxIncomplete = 10_000;
  long maxStagingBytes = 10_000_000_000L;

  /** Each station's own loss, in both directions, and the mean length of a run of losses. */
  double loss;

  double burst = 1;
  double reordering;
  double duplication;

  /** The share of packets, in both directions, in which bytes change on the way. */
  double damage;

  /** How many damaged copies arrive ahead of each packet, once the files have begun. */
  int damagedCopies;

  /** When the loss ends, counted from the first file. */
  Duration lossEnds = Duration.ofDays(1);

  /** An outage that hits all stations, counted from the first file, and how often it returns. */
  Duration outageAt = Duration.ofSeconds(3);

  Duration outage = Duration.ZERO;
  Duration outagePeriod = Duration.ofDays(1);

  /** The last station's loss instead, if above 0. Its files are left out of the result. */
  double badLoss;

  /** Whether the last station also asks for everything, a thousand times a second. */
  boolean flood;

  /** Whether real bytes are coded, decoded and compared. Without, only symbols are counted. */
  boolean payload;

  /** Whether the last station's reports claim that almost nothing arrives. */
  boolean lies;

  /** Whether {@link #rate} is only a ceiling. */
  boolean adapts;

  /** Whether the sender is a one-off, which waits for every station. */
  boolean oneOff;

  Rate minRate = Rate.ZERO;

  /** Whether files are offered as fast as they leave, whatever the {@link #load}. */
  boolean saturated;

  /** The rate of a link that all stations are behind, and its queue; zero for no such link. */
  Rate bottleneck = Rate.ZERO;

  Duration queue = Duration.ofMillis(3);

  /** The bottleneck's rate from some times on, counted from the first file. */
  Map<Duration, Rate> bottleneckChanges = Map.of();

  /** The most by which the delay towards the stations varies, from one 10 ms to the next. */
  Duration jitter = Duration.ZERO;

  /** When a TCP flow begins beside the files, counted from the first of them. */
  Duration tcpAt = Duration.ofDays(1);

  /** How fast the last station writes; zero for no limit. */
  Rate diskRate = Rate.ZERO;

  /** When the return path fails for good, counted from the first file. */
  Duration reportsEnd = Duration.ofDays(1);

  /** Whether the stations send receipts. */
  boolean receipts;

  /** For how long before the start the stations had no return path, while their journals grew. */
  Duration unreported = Duration.ZERO;

  boolean hasBadStation() {
    return badLoss > 0 || flood || lies || (stations > 1 && !diskRate.equals(Rate.ZERO));
  }
}
