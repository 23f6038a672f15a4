package org.evencast.client.status;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.evencast.client.ledger.LedgerSearch.Loss;
import org.evencast.client.status.ClientStatus.Channel;
import org.evencast.common.metrics.ArrivalWatch;
import org.evencast.common.status.Overview.Answer;
import org.evencast.common.status.Wording;

/** The three answers at the top of the client's page, and its warnings. */
public final class ClientAnswers {
  /** How the problem of a silent group begins, after its subject. */
  public static final String SILENCE = "nothing has arrived";

  /** Less than this is common on a long path, and parity covers it. */
  private static final double LOSSY = 0.01;

  /** One lost heartbeat of an idle channel is no trend. */
  private static final int LEAST_LOST = 10;

  private static final long DAY_MS = Duration.ofDays(1).toMillis();
  private static final long HOUR_MS = Duration.ofHours(1).toMillis();

  /**
   * The packets of the last minute.
   *
   * @param lost sent and not received, which includes {@code kernelDrops}
   * @param dropped received, and dropped at a limit
   */
  public record Minute(long received, long lost, long kernelDrops, long dropped) {}

  private ClientAnswers() {}

  public static Answer flow(List<Channel> channels, int unsubscribed, List<String> problems) {
    if (channels.isEmpty()) {
      return Answer.bad(
          "No channel",
          unsubscribed == 0
              ? "No announcement of a channel has arrived."
              : Wording.count(unsubscribed, "channel") + " on offer, and no subscription matches.");
    }
    long silent = count(channels, "silent");
    long receiving = count(channels, "receiving");
    String all = " of " + Wording.count(channels.size(), "channel");
    String rate = Wording.rate((double) channels.stream().mapToLong(Channel::bitsPerSecond).sum());
    if (silent > 0) {
      return Answer.bad(
          silent == channels.size() ? "Silent" : "Partly silent",
          "Not even heartbeats arrive on " + silent + all + ".");
    }
    long paused = count(channels, "paused");
    if (receiving == 0 && paused > 0) {
      return Answer.neutral("Paused", "The server's operator has paused " + paused + all + ".");
    }
    List<String> overdue =
        problems.stream()
            .filter(ArrivalWatch::isAlarm)
            .map(problem -> problem.substring(0, problem.lastIndexOf(": ")))
            .toList();
    if (!overdue.isEmpty()) {
      return Answer.bad(
          Wording.count(overdue.size(), "product") + " overdue",
          "Waiting for " + Wording.list(overdue, 2) + ". Receiving " + rate + ".");
    }
    return receiving == 0
        ? Answer.neutral("Idle", "No file is being sent on the subscribed channels.")
        : Answer.good("Receiving " + rate, receiving + all + " busy.");
  }

  public static Answer missing(
      List<Channel> channels,
      List<Loss> losses,
      long pending,
      long expired,
      long delivered,
      long nowMs) {
    String progress =
        Wording.count(delivered, "file") + " delivered since the start; " + pending + " pending.";
    if (!losses.isEmpty()) {
      Loss latest = losses.get(0);
      long files = losses.stream().mapToLong(Loss::files).sum();
      String headline = files == 0 ? "Unknown" : Wording.count(files, "file") + " lost";
      String detail =
          "The latest, "
              + Wording.seconds(Math.rint(Math.max(0, nowMs - latest.latestMs()) / 1e3))
              + " ago: "
              + latest.cause()
              + ".";
      return nowMs - latest.latestMs() < DAY_MS
          ? Answer.bad(headline, detail)
          : Answer.warning(headline, detail);
    }
    if (expired > 0) {
      return Answer.warning(
          Wording.count(expired, "file") + " expired",
          "The server dropped them at max-age. " + progress);
    }
    if (channels.isEmpty() || count(channels, "silent") > 0) {
      return Answer.warning(
          "Unknown", "What was sent shows only once the server is heard. " + progress);
    }
    return Answer.good("Nothing lost", progress);
  }

  public static Answer fault(
      List<Channel> channels, int unsubscribed, List<String> problems, Minute minute) {
    long hostDrops = minute.kernelDrops + minute.dropped;
    if (hostDrops > 0) {
      return Answer.warning(
          "This host",
          "It dropped at least "
              + Wording.count(hostDrops, "packet")
              + " in the last minute: "
              + (minute.kernelDrops > 0
                  ? "the receive buffer overflowed."
                  : "a limit of memory, staging or files was reached."));
    }
    if (channels.isEmpty() && unsubscribed > 0) {
      return Answer.bad("This station's settings", "No subscription matches a channel on offer.");
    }
    List<String> causes = problems.stream().filter(each -> !ArrivalWatch.isAlarm(each)).toList();
    if (!causes.isEmpty()) {
      // A problem that names its cause says more than the silence that may follow from it.
      return causes.stream()
          .filter(problem -> !problem.contains(SILENCE))
          .findFirst()
          .map(ClientAnswers::blame)
          .orElse(
              Answer.bad(
                  "The server or the network",
                  "Some groups are silent. 'evencast doctor' checks this host's side."));
    }
    double loss = minute.lost / (double) Math.max(1, minute.received + minute.lost);
    if (loss >= LOSSY && minute.lost >= LEAST_LOST) {
      return Answer.warning(
          "The network",
          "It lost "
              + Wording.share(loss)
              + " of the packets in the last minute; this host dropped none.");
    }
    if (!problems.isEmpty()) {
      return Answer.warning(
          "Probably at the data centre",
          "A regular product has stopped, though the path is clean.");
    }
    return Answer.good(
        "None",
        "Network loss was "
            + Wording.share(loss)
            + " in the last minute; this host dropped nothing.");
  }

  public static List<String> warnings(
      List<Channel> channels, List<ClientStatus.LateFile> late, long nowMs) {
    List<String> warnings = new ArrayList<>();
    channels.stream()
        .filter(Channel::limited)
        .forEach(
            channel ->
                warnings.add(
                    "channel "
                        + channel.name()
                        + ": the server holds this station to its repair budget"));
    channels.stream()
        .map(Channel::timeliness)
        .filter(time -> Objects.equals(time.clocksAgree(), false))
        .findFirst()
        .map(ClientStatus.Timeliness::clockOffsetSeconds)
        .ifPresent(
            offset ->
                warnings.add(
                    "clock: this host is %s %s the server; latencies are corrected for that"
                        .formatted(
                            Wording.seconds(Math.abs(offset)),
                            offset > 0 ? "behind" : "ahead of")));
    late.stream()
        .findFirst()
        .filter(file -> nowMs - file.timeMs() < HOUR_MS)
        .ifPresent(
            file ->
                warnings.add(
                    "channel %s: a file took %s, past the deadline of %s"
                        .formatted(
                            file.channel(),
                            Wording.seconds(file.latencySeconds()),
                            Wording.seconds(file.deadlineSeconds()))));
    return warnings;
  }

  /** A problem reads "subject: reason". A forward's subject ends in a URL, which is no headline. */
  private static Answer blame(String problem) {
    String[] parts = problem.split(": ", 2);
    String subject = parts[0].replaceFirst(" to \\w+://.*", "");
    return Answer.bad(
        subject.substring(0, 1).toUpperCase(Locale.ROOT) + subject.substring(1),
        parts[parts.length - 1]);
  }

  private static long count(List<Channel> channels, String state) {
    return channels.stream().filter(channel -> channel.state().equals(state)).count();
  }
}
