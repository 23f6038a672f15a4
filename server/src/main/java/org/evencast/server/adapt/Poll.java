package org.evencast.server.adapt;

import java.net.InetAddress;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.ToDoubleFunction;

/** The stations' rates at one moment, and the one among them that the link follows. */
public final class Poll {
  /** A service does not wait for its slowest stations: one in this many. */
  private static final int IGNORED_ONE_IN = 10;

  private record Station(int id, InetAddress host) {}

  private record Vote(double rate, double safeRate) {
    Vote lower(Vote other) {
      return new Vote(Math.min(rate, other.rate), Math.min(safeRate, other.safeRate));
    }
  }

  private final Map<Station, Vote> byStation = new HashMap<>();
  private final Map<InetAddress, Vote> byHost = new HashMap<>();
  private final Audience audience;
  private final long nowUs;

  public Poll(Audience audience, long nowUs) {
    this.audience = audience;
    this.nowUs = nowUs;
  }

  /** A station on several streams counts once, with its lowest rate. */
  public void add(int id, InetAddress host, StationRate station) {
    if (station.hasSay(nowUs)) {
      Vote vote = new Vote(station.rate(nowUs), station.safeRate());
      byStation.merge(new Station(id, host), vote, Vote::lower);
      byHost.merge(host, vote, Vote::lower);
    }
  }

  /** How many stations have a say. */
  public int size() {
    return byStation.size();
  }

  public OptionalDouble rate() {
    return choose(Vote::rate);
  }

  /** The rate to keep if no more reports come. */
  public OptionalDouble safeRate() {
    return choose(Vote::safeRate);
  }

  /** One host may pose as many stations, and many stations may share one address behind NAT. */
  private OptionalDouble choose(ToDoubleFunction<Vote> figure) {
    return byStation.isEmpty()
        ? OptionalDouble.empty()
        : OptionalDouble.of(
            Math.max(lowest(byStation.values(), figure), lowest(byHost.values(), figure)));
  }

  private double lowest(Collection<Vote> votes, ToDoubleFunction<Vote> figure) {
    int ignored = audience == Audience.EVERYONE ? 0 : votes.size() / IGNORED_ONE_IN;
    return votes.stream().mapToDouble(figure).sorted().toArray()[ignored];
  }
}
