package org.evencast.bench.histories;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The service that one history runs.
 *
 * @param signed whether the server has a key, which the stations trust
 * @param catchUp whether the server offers it
 * @param inboxApart whether the inboxes are on another disk than the server's state
 * @param ambushed whether the power is also cut around flushes
 * @param compressing whether most files compress, and channels mostly have that turned on
 * @param nodes 1 for a lone server
 * @param duplicates whether the channels drop them, and producers make them
 * @param faults the kinds that occur. A few at a time reach deeper than all at once
 */
record Plan(
    boolean signed,
    boolean catchUp,
    boolean inboxApart,
    boolean ambushed,
    boolean compressing,
    int nodes,
    boolean duplicates,
    List<Channel> channels,
    List<Station> stations,
    List<Fault> faults) {

  /**
   * One channel.
   *
   * @param policy its lines of TOML about retention, expiry and repeats
   */
  record Channel(
      String name, int index, boolean restricted, long queueBytes, String policy, String order) {
    boolean expires() {
      return policy.contains("max-age");
    }

    /** Whether its files may leave the store within a history's faults. */
    boolean isBrief() {
      return expires() || policy.contains("retain");
    }
  }

  /** How a station asks for what it lacks. */
  enum Asking {
    NOT_AT_ALL,
    /** By NACK, and by catch-up if the server offers that. */
    SERVER,
    SERVER_AND_CACHE,
    CACHE_ONLY;

    boolean reports() {
      return this == SERVER || this == SERVER_AND_CACHE;
    }
  }

  /** What becomes of the files that a station has published. */
  enum Use {
    KEPT,
    /** A program removes each at once, or soon. */
    TAKEN,
    /** An on-file command gets each, and retention removes it. */
    HANDED_ON,
    /** The same, and each is also uploaded and announced. */
    FORWARDED;

    boolean hasCommand() {
      return this == HANDED_ON || this == FORWARDED;
    }
  }

  /**
   * One station.
   *
   * @param joinsLate whether it first starts among the faults, and then wants all that is retained
   * @param destinationApart whether its destination is on another disk than its state
   * @param cramped whether its limits are so small that they are reached
   * @param routed whether routes sort its files, which then get the time of their arrival
   * @param inOrderSeconds 0 if it keeps no order. An hour outlasts the history, and so shows a wait
   *     for nothing
   * @param choosy whether it leaves out a channel, and some files until the faults are over
   */
  record Station(
      String name,
      int index,
      Asking asking,
      Use use,
      boolean joinsLate,
      boolean destinationApart,
      boolean cramped,
      boolean routed,
      int inOrderSeconds,
      boolean choosy) {}

  static final int MOST_STATIONS = 4;

  boolean isCluster() {
    return nodes > 1;
  }

  /** It draws the kinds of fault too, unless the experiment chooses some. */
  static Plan draw(Dice dice, Experiment experiment) {
    boolean signed = dice.chance(0.1);
    boolean catchUp = dice.chance(0.7);
    List<Channel> channels = new ArrayList<>();
    for (int i = dice.between(1, 3); i > 0; i--) {
      channels.add(drawChannel(dice, channels.size(), signed));
    }
    List<Station> stations = new ArrayList<>();
    for (int i = dice.between(2, MOST_STATIONS); i > 0; i--) {
      stations.add(drawStation(dice, stations.size(), catchUp));
    }
    double share = dice.oneOf(List.of(0.1, 0.2, 0.4, 1.0));
    List<Fault> faults = new ArrayList<>(experiment.faults());
    while (faults.isEmpty()) {
      Stream.of(Fault.values())
          .filter(fault -> fault.befalls(experiment.cluster()) && dice.chance(share * fault.weight))
          .forEach(faults::add);
    }
    return new Plan(
        signed,
        catchUp,
        dice.chance(0.35),
        dice.chance(0.4),
        dice.chance(0.4),
        experiment.cluster() ? dice.between(2, 3) : 1,
        dice.chance(0.3),
        channels,
        stations,
        faults);
  }

  private static Channel drawChannel(Dice dice, int index, boolean signed) {
    String policy =
        (dice.chance(0.2) ? "retain = \"5 s\"\n" : "")
            + (dice.chance(0.15) ? "max-age = \"1 s\"\n" : "")
            + (dice.chance(0.15) ? "repeat = 1\nrepeat-after = \"3 s\"\n" : "");
    long queueBytes = dice.chance(0.2) ? 100_000 : 1_000_000_000;
    return new Channel(
        "channel-" + index,
        index,
        signed && dice.chance(0.6),
        queueBytes,
        policy,
        dice.oneOf(List.of("by-size", "by-size", "newest", "queued")));
  }

  private static Station drawStation(Dice dice, int index, boolean catchUp) {
    List<Asking> ways =
        new ArrayList<>(List.of(Asking.NOT_AT_ALL, Asking.SERVER, Asking.SERVER, Asking.SERVER));
    if (catchUp) {
      ways.addAll(List.of(Asking.SERVER_AND_CACHE, Asking.CACHE_ONLY));
    }
    return new Station(
        "station-" + index,
        index,
        dice.oneOf(ways),
        dice.oneOf(List.of(Use.values())),
        dice.chance(0.1),
        dice.chance(0.35),
        dice.chance(0.15),
        dice.chance(0.3),
        dice.oneOf(List.of(0, 0, 0, 3, 3600)),
        dice.chance(0.2));
  }
}
