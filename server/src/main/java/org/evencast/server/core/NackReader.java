package org.evencast.server.core;

import java.util.BitSet;
import java.util.List;
import org.evencast.wire.Layout;
import org.evencast.wire.Nack;
import org.evencast.wire.Norm;
import org.evencast.wire.Request;
import org.evencast.wire.Request.Scope;

/** Walks one NACK's requests, clamped to what has been sent and is retained, into the repairs. */
final class NackReader {
  /** The work that one datagram may cause, in objects and blocks visited. */
  private static final int MAX_STEPS = 2048;

  /** Whether it named an object that is no longer retained, or never existed. */
  boolean askedTooOld;

  private final RepairableObjects objects;
  private final Repairs repairs;
  private final HeardStation station;
  private final long retained;
  private final long next;
  private final long seenUs;
  private final long nowNs;
  private final BitSet asked = new BitSet();
  private int steps;
  private boolean refused;

  NackReader(
      RepairableObjects objects,
      Repairs repairs,
      HeardStation station,
      long retained,
      long next,
      long seenUs,
      long nowNs) {
    this.objects = objects;
    this.repairs = repairs;
    this.station = station;
    this.retained = retained;
    this.next = next;
    this.seenUs = seenUs;
    this.nowNs = nowNs;
  }

  /** Returns false if some of the NACK was refused. */
  boolean read(Nack nack) {
    List<Request> requests = nack.requests();
    for (int i = 0; i < requests.size() && !refused; i++) {
      Request request = requests.get(i);
      long shift =
          nack.epoch() == 0 ? Norm.widen((int) request.object(), next) - request.object() : 0;
      if (request.scope() == Scope.SYMBOLS) {
        asked.set(
            symbolIndex(request.first()),
            symbolIndex(Math.max(request.first() - 1, request.last()) + 1));
        // A block's deficit is the sum of its requests.
        if (i + 1 < requests.size() && isSameBlock(request, requests.get(i + 1))) {
          continue;
        }
      }
      walk(request, request.object() + shift, Math.min(next, request.lastObject() + shift + 1));
      asked.clear();
    }
    return !refused;
  }

  private void walk(Request request, long from, long to) {
    askedTooOld |= from < retained;
    for (long number = Math.max(from, retained); number < to && step(); number++) {
      RepairableObject known = objects.find(number);
      if (known == null) {
        objects.recall(number, to);
        return;
      }
      switch (request.scope()) {
        case INFOS -> askWhole(known, BlockRepair.INFO);
        case BLOCKS -> askBlocks(known, request.first(), request.last() + 1);
        case SYMBOLS -> askSymbols(known, request.block());
        case OBJECTS -> {
          askWhole(known, BlockRepair.INFO);
          askBlocks(known, 0, Layout.MAX_BLOCKS);
        }
      }
    }
  }

  private void askBlocks(RepairableObject known, long from, long to) {
    for (long block = from; block < Math.min(to, known.blocksSent) && step(); block++) {
      askWhole(known, (int) block);
    }
  }

  private void askWhole(RepairableObject known, int block) {
    asked.clear();
    asked.set(0, block == BlockRepair.INFO ? 1 : known.object.layout().blockLength(block));
    refused |= !repairs.ask(station, known, block, asked, seenUs, nowNs);
  }

  private void askSymbols(RepairableObject known, int block) {
    if (block < known.blocksSent) {
      Layout layout = known.object.layout();
      asked.clear(layout.blockLength(block) + layout.maxParity(), Norm.MAX_SYMBOLS + 1);
      refused |= !repairs.ask(station, known, block, asked, seenUs, nowNs);
    }
  }

  private boolean step() {
    refused |= ++steps > MAX_STEPS;
    return !refused;
  }

  private static int symbolIndex(long symbol) {
    return (int) Math.min(symbol, Norm.MAX_SYMBOLS);
  }

  private static boolean isSameBlock(Request a, Request b) {
    return b.scope() == Scope.SYMBOLS && a.object() == b.object() && a.block() == b.block();
  }
}
