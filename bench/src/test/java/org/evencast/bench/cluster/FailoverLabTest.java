package org.evencast.bench.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.evencast.bench.lab.Lab;
import org.evencast.bench.report.Findings;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Rate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** The short forms of the cases on a rig, which they share since it is slow to start. */
@Tag("lab")
@TestMethodOrder(MethodOrderer.MethodName.class)
class FailoverLabTest {
  private static Lab lab;
  private static Rig rig;

  @BeforeAll
  static void start() {
    lab = Lab.open();
    rig = new Rig(lab, Rate.parse("20 Mb/s"), 0.1, 2);
  }

  @AfterAll
  static void stop() {
    try {
      if (rig != null) {
        rig.close();
      }
    } finally {
      lab.close();
    }
  }

  @Test
  void aKilledSendersArchiveResumesOnTheOtherNode() {
    DeadSenderCase dead = new DeadSenderCase();
    dead.size = ByteSize.parse("20 MB");
    passes(dead);
  }

  @Test
  void aHandoverAndSigtermLeaveAShortGap() {
    HandoverCase handover = new HandoverCase();
    handover.rounds = 1;
    passes(handover);
  }

  @Test
  void aSenderThatWasPausedOrCutOffFallsSilent() {
    FencingCase fencing = new FencingCase();
    fencing.outage = Duration.ZERO;
    passes(fencing);
  }

  @Test
  void filesWaitWhileAStoreFails() {
    StoreOutageCase outage = new StoreOutageCase();
    outage.outages = List.of(StoreOutage.DATABASE_AWAY, StoreOutage.BUCKET_FULL);
    outage.length = Duration.ofSeconds(1);
    passes(outage);
  }

  @Test
  void randomFailoversLoseAndDoubleNothing() {
    RandomFailoversCase random = new RandomFailoversCase();
    random.failovers = 2;
    random.calm = Duration.ofMillis(500);
    passes(random);
  }

  @Test
  void theDatabasesFailoverLosesNoFile() {
    ReplicaCase replica = new ReplicaCase();
    replica.lag = Duration.ofSeconds(1);
    passes(replica);
  }

  private static void passes(FailoverCase failover) {
    Findings findings = new Findings();
    failover.timed = false;
    try {
      failover.runOn(rig, findings);
    } finally {
      rig.supply.close();
    }
    assertThat(findings.unmet()).isEmpty();
  }
}
