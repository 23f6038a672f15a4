package org.evencast.server.status;

import java.util.List;
import java.util.function.ToLongFunction;
import org.evencast.common.metrics.ArrivalWatch;
import org.evencast.common.status.Overview.Answer;
import org.evencast.common.status.Wording;
import org.evencast.server.status.ServerStatus.Channel;
import org.evencast.server.status.StationTable.Station;
import org.jspecify.annotations.Nullable;

/** The three answers at the top of the server's page. */
public final class ServerAnswers {
  /** A queue this old is behind, rather than busy. */
  private static final double BEHIND_SECONDS = 300;

  private static final int MOST_NAMED = 3;

  /** Stations report only to the node that sends. */
  public static final Answer ASK_THE_SENDER =
      Answer.neutral("Not known here", "Stations report to the node that sends; see its page.");

  private ServerAnswers() {}

  /** For a node that is silent. {@code sender} is null if no other is known to send. */
  public static Answer flowElsewhere(@Nullable String sender, List<Channel> channels) {
    String queue = Wording.count(sum(channels, Channel::queueFiles), "file") + " in the queue.";
    return sender == null
        ? Answer.bad("No node is known to send", queue)
        : Answer.good("Standing by", "Node " + sender + " sends; " + queue);
  }

  public static Answer flow(List<Channel> channels, List<String> problems) {
    List<String> paused =
        channels.stream()
            .filter(channel -> channel.state().equals("paused"))
            .map(Channel::name)
            .toList();
    long busy = channels.stream().filter(channel -> !channel.state().equals("idle")).count();
    double age = channels.stream().mapToDouble(Channel::queueAgeSeconds).max().orElse(0);
    String queue = Wording.count(sum(channels, Channel::queueFiles), "file") + " in the queue";
    String rate = Wording.rate((double) sum(channels, Channel::bitsPerSecond));
    if (channels.stream().anyMatch(channel -> channel.state().equals("blocked"))) {
      return Answer.bad("Cannot send", queue + ". " + String.join("; ", problems));
    }
    if (!paused.isEmpty()) {
      return Answer.warning(
          paused.size() == channels.size() ? "Paused" : "Partly paused",
          "An operator has paused " + list(paused) + "; " + queue + ".");
    }
    if (age > BEHIND_SECONDS
        || channels.stream().anyMatch(channel -> channel.state().equals("full"))) {
      return Answer.warning(
          "Behind, at " + rate, queue + "; the oldest has waited " + Wording.seconds(age) + ".");
    }
    return busy == 0
        ? Answer.neutral("Idle", "No file is waiting for its first pass.")
        : Answer.good(
            "Sending " + rate,
            busy + " of " + Wording.count(channels.size(), "channel") + " busy; " + queue + ".");
  }

  /** {@code unseen} are the stations that the server knows of, and has no report from. */
  public static Answer missing(
      List<Channel> channels, List<Station> stations, List<String> unseen) {
    long unsent =
        sum(
            channels,
            channel -> channel.expiredFiles() + channel.unreadableFiles() + channel.refusedFiles());
    if (unsent > 0) {
      return Answer.bad(
          Wording.count(unsent, "file") + " not sent",
          "Since the start: %d expired, %d unreadable, %d refused at the inbox."
              .formatted(
                  sum(channels, Channel::expiredFiles),
                  sum(channels, Channel::unreadableFiles),
                  sum(channels, Channel::refusedFiles)));
    }
    List<Station> lacking =
        stations.stream().filter(station -> station.abandonedObjects() > 0).toList();
    if (!lacking.isEmpty()) {
      return Answer.warning(
          "Gaps at " + Wording.count(lacking.size(), "station"),
          "Multicast did not bring everything to "
              + names(lacking)
              + ". Catch-up may have. "
              + blindSpot(unseen));
    }
    String sent =
        Wording.count(sum(channels, Channel::sentFiles), "file") + " sent since the start";
    List<Station> silent =
        stations.stream().filter(station -> !station.silentChannels().isEmpty()).toList();
    if (!silent.isEmpty()) {
      return Answer.warning(
          "Unknown at " + Wording.count(silent.size() + unseen.size(), "station"),
          sent + ". Reports have stopped from " + names(silent) + ". " + blindSpot(unseen));
    }
    List<Station> reporting = reporting(stations);
    String known =
        reporting.isEmpty()
            ? "What arrived is unknown."
            : "No gap is reported by " + names(reporting) + ".";
    String headline =
        !unseen.isEmpty()
            ? "Unknown at " + Wording.count(unseen.size(), "station")
            : reporting.isEmpty() ? "Nothing here" : "Nothing reported";
    return Answer.neutral(headline, sent + ". " + known + " " + blindSpot(unseen));
  }

  /** A one-way station may be losing every file, and the server cannot tell. */
  private static String blindSpot(List<String> unseen) {
    return unseen.isEmpty()
        ? "This server cannot see one-way stations, which have no return path: ask them."
        : "This server cannot see " + list(unseen) + ", nor any other one-way station: ask them.";
  }

  private static List<Station> reporting(List<Station> stations) {
    return stations.stream()
        .filter(station -> !station.channels().isEmpty() || !station.silentChannels().isEmpty())
        .toList();
  }

  public static Answer fault(List<Channel> channels, List<Station> listed, List<String> problems) {
    List<Station> stations = reporting(listed);
    if (!problems.isEmpty()) {
      return problems.stream()
          .filter(problem -> !ArrivalWatch.isAlarm(problem))
          .findFirst()
          .map(problem -> Answer.bad("This server", problem))
          .orElse(Answer.bad("A product is overdue", problems.get(0)));
    }
    if (stations.isEmpty()) {
      return Answer.neutral(
          "Unknown", "No station reports: none listens, or none has a return path.");
    }
    List<Station> troubled =
        stations.stream()
            .filter(station -> !List.of("ok", "not entitled").contains(station.state()))
            .toList();
    String share = troubled.size() + " of " + Wording.count(stations.size(), "station");
    if (channels.stream().anyMatch(Channel::lossAlert)) {
      return Answer.bad(
          "The shared path",
          "Most stations lose packets, so the rate may be more than the path carries.");
    }
    if (troubled.isEmpty()) {
      return Answer.good(
          "None",
          "Little or no loss at "
              + Wording.count(stations.size(), "station")
              + " with a return path.");
    }
    return stations.size() > 1 && 2 * troubled.size() > stations.size()
        ? Answer.warning("Probably the shared path", share + " lose packets or are silent.")
        : Answer.warning("At " + share, "Loss or silence at " + names(troubled) + ".");
  }

  private static String names(List<Station> stations) {
    return list(stations.stream().map(Station::name).toList());
  }

  private static String list(List<String> names) {
    return Wording.list(names, MOST_NAMED);
  }

  private static long sum(List<Channel> channels, ToLongFunction<Channel> value) {
    return channels.stream().mapToLong(value).sum();
  }
}
