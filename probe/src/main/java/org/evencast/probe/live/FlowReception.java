package org.evencast.probe.live;

import java.nio.ByteBuffer;
import org.evencast.common.units.Rate;
import org.evencast.probe.flow.ArrivalTiming;
import org.evencast.probe.report.ProbeReport;
import org.jspecify.annotations.Nullable;

/** What arrived of the first test flow that was heard. */
final class FlowReception implements TimedSocket.Sink {
  private final FlowEndpoint endpoint;
  private final long openedNs;
  private final ArrivalTiming timing = new ArrivalTiming();
  private final OneWayDelays delays = new OneWayDelays();
  private SequenceTally tally = new SequenceTally(0);
  private @Nullable TestPacket first;
  private boolean joinedLate;
  private boolean ended;
  private boolean full;
  private long foreign;

  FlowReception(FlowEndpoint endpoint, long openedNs) {
    this.endpoint = endpoint;
    this.openedNs = openedNs;
  }

  @Override
  public void accept(long timeNs, int payloadBytes, ByteBuffer start) {
    TestPacket packet = TestPacket.read(start);
    if (first == null && packet != null && !packet.end()) {
      first = packet;
      joinedLate = timeNs - packet.ageNs() < openedNs;
      tally = new SequenceTally(joinedLate ? packet.number() : 0);
    }
    if (packet == null || first == null || packet.run() != first.run()) {
      foreign++;
    } else if (packet.end()) {
      tally.end(packet.number());
      ended = true;
    } else if (tally.add(packet.number())) {
      timing.add(timeNs, endpoint.frameBytes(payloadBytes));
      delays.add(timeNs - packet.sentNs());
    } else {
      full = true;
    }
  }

  long packets() {
    return timing.packets();
  }

  long foreign() {
    return foreign;
  }

  boolean isOver() {
    return ended || full;
  }

  /** There must have been a packet. */
  ProbeReport report(@Nullable Rate limit, boolean synchronised) {
    ProbeReport report = new ProbeReport("Test flow on " + endpoint);
    timing.reportVolume(report);
    tally.report(report);
    delays.report(
        report,
        first != null && first.clock() != 0 && first.clock() == TestPacket.THIS_CLOCK,
        synchronised);
    timing.reportEvenness(report, limit);
    if (joinedLate) {
      report.note("The flow was already running: loss counts from the first packet that arrived.");
    }
    if (full) {
      report.note("Stopped at the limit of " + SequenceTally.MAX_NUMBERS + " packets.");
    } else if (!ended) {
      report.note(
          "The flow's end was not heard: loss after the last packet that arrived is not counted.");
    }
    if (foreign > 0) {
      report.note(foreign + " packets of other flows were ignored.");
    }
    return report;
  }
}
