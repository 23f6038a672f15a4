package org.evencast.probe.live;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.evencast.common.status.Wording;
import org.evencast.probe.report.Histogram;
import org.evencast.probe.report.ProbeReport;
import org.jspecify.annotations.Nullable;

/**
 * Joins groups one after another while a sender feeds them all, and then holds them. It measures
 * join delay and group capacity, after RFC 3918, sections 6.1 and 7.1.
 */
public final class GroupSurvey {
  /** Far enough apart that each join usually has a membership report of its own. */
  private static final Duration JOIN_GAP = Duration.ofMillis(10);

  private static final int LISTED = 5;

  private final List<FlowEndpoint> groups;
  private final BooleanSupplier stop;
  private final List<Member> members = new ArrayList<>();

  public GroupSurvey(List<FlowEndpoint> groups, BooleanSupplier stop) {
    this.groups = groups;
    this.stop = stop;
  }

  /**
   * Runs once.
   *
   * @param hold how long to stay after the last join. A group is carried if it arrives in the
   *     second half
   * @param patience how long to wait after the last join if no group has arrived
   */
  public ProbeReport run(Duration hold, Duration patience) throws IOException {
    try {
      String refusal = joinAll();
      listen(patience, this::heardAny);
      if (!heardAny()) {
        throw new IOException(
            "no test flow arrived on any of " + members.size() + " groups from " + groups.get(0));
      }
      listen(hold.dividedBy(2), () -> false);
      members.forEach(member -> member.carried = false);
      listen(hold.dividedBy(2), () -> false);
      ProbeReport report = report();
      if (refusal != null) {
        report.note(
            "This host, not the path, refused more than " + members.size() + " groups: " + refusal);
      }
      return report;
    } finally {
      for (Member member : members) {
        member.socket.close();
      }
    }
  }

  /** Returns why it could not join them all. */
  private @Nullable String joinAll() throws IOException {
    for (int i = 0; i < groups.size() && (i == 0 || !stop.getAsBoolean()); i++) {
      try {
        members.add(new Member(groups.get(i), TimedSocket.open(groups.get(i))));
      } catch (IOException e) {
        if (members.isEmpty()) {
          throw e;
        }
        return e.getMessage();
      }
      listen(JOIN_GAP, () -> false);
    }
    return null;
  }

  private boolean heardAny() {
    return members.stream().anyMatch(member -> member.first != null);
  }

  private void listen(Duration time, BooleanSupplier enough) throws IOException {
    long startNs = System.nanoTime();
    do {
      LockSupport.parkNanos(members.get(0).socket.restNs());
      for (Member member : members) {
        member.socket.drain(member);
      }
    } while (!FlowListener.passed(time, System.nanoTime() - startNs)
        && !enough.getAsBoolean()
        && !stop.getAsBoolean());
  }

  private ProbeReport report() {
    ProbeReport report = new ProbeReport(groups.size() + " groups from " + groups.get(0));
    List<Member> silent = members.stream().filter(member -> !member.carried).toList();
    report.count("groups", "Groups joined", members.size());
    report.count("groups_carried", "Groups carried at once", members.size() - silent.size());
    long[] delays =
        members.stream()
            .filter(member -> member.joinDelayNs >= 0)
            .mapToLong(member -> member.joinDelayNs)
            .toArray();
    report.count("joins_timed", "Joins timed", delays.length);
    report.series(
        "Join delay, in the order of joining",
        "ms",
        members.stream().mapToDouble(member -> Math.max(0, member.joinDelayNs) / 1e6).toArray());
    report.spread("join_delay", "Join delay", delays);
    report.histogram("join_delay_histogram_ns", "Join delays", Histogram.ofTimes(delays));
    report.time(
        "group_gap",
        "  includes a wait of up to",
        members.stream().mapToLong(member -> member.gapNs).max().orElse(0));
    SequenceTally.reportLoss(
        report,
        members.stream().mapToLong(member -> member.tally.expected()).sum(),
        members.stream().mapToLong(member -> member.tally.lost()).sum());
    if (members.get(0).socket.drops().isPresent()) {
      FlowListener.reportDrops(
          report, members.stream().mapToLong(member -> member.socket.drops().orElse(0)).sum());
    }
    members.get(0).socket.describe(report);
    if (!silent.isEmpty()) {
      report.note(
          "Not carried: "
              + Wording.list(
                  silent.stream().map(member -> member.group.toString()).toList(), LISTED)
              + ". Check that the sender had as many groups, and was still running.");
    }
    if (members.stream().anyMatch(member -> member.first != null && member.joinDelayNs < 0)) {
      report.note("Joins made before the flow began were not timed: start the sender first.");
    }
    return report;
  }

  private static final class Member implements TimedSocket.Sink {
    final FlowEndpoint group;
    final TimedSocket socket;
    SequenceTally tally = new SequenceTally(0);
    @Nullable TestPacket first;
    long joinDelayNs = -1;
    long gapNs;
    boolean carried;

    Member(FlowEndpoint group, TimedSocket socket) {
      this.group = group;
      this.socket = socket;
    }

    @Override
    public void accept(long timeNs, int payloadBytes, ByteBuffer start) {
      TestPacket packet = TestPacket.read(start);
      if (packet == null || packet.end()) {
        return;
      }
      if (first == null) {
        first = packet;
        tally = new SequenceTally(packet.number());
        long waitedNs = Math.max(0, timeNs - socket.openedNs());
        joinDelayNs = waitedNs <= packet.ageNs() ? waitedNs : -1;
      }
      if (packet.run() == first.run() && tally.add(packet.number())) {
        carried = true;
        gapNs = packet.ageNs() / Math.max(1, packet.number());
      }
    }
  }
}
