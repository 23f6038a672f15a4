package org.evencast.probe.workload;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/**
 * An endless mix of files like a weather service's: 70% of about 1 kB, 25% of 150 kB, 4% of 2 MB
 * and 1% of 20 MB. Files are dealt from shuffled decks, so every hundred has exactly that mix. The
 * same seed gives the same files, and no name occurs twice.
 */
public final class StandardWorkload implements Iterator<WorkloadFile> {
  /** The number of files that has exactly the stated mix. They hold about 32 MB. */
  public static final int DECK = 100;

  private static final double SIZE_SPREAD = 0.2;
  private static final long ARCHIVE_BYTES = 700_000_000;

  private enum Kind {
    BULLETIN(70, 1_000),
    SEGMENT(25, 150_000),
    CHUNK(4, 2_000_000),
    IMAGE(1, 20_000_000);

    final int cards;
    final long bytes;

    Kind(int cards, long bytes) {
      this.cards = cards;
      this.bytes = bytes;
    }
  }

  private final long seed;
  // Random's algorithm is specified, so a seed means the same on every JDK.
  private final Random random;
  private final List<Kind> deck = new ArrayList<>();
  private long dealt;

  public StandardWorkload(long seed) {
    this.seed = seed;
    this.random = new Random(seed);
    for (Kind kind : Kind.values()) {
      deck.addAll(Collections.nCopies(kind.cards, kind));
    }
  }

  /** The first files of a seed's sequence. */
  public static List<WorkloadFile> first(int count, long seed) {
    return Stream.generate(new StandardWorkload(seed)::next).limit(count).toList();
  }

  /** One of the 700 MB archives that a long run adds every three minutes. */
  public static WorkloadFile archive(long number) {
    return new WorkloadFile("archives/reprocessed orbit " + number + ".tar", ARCHIVE_BYTES);
  }

  @Override
  public boolean hasNext() {
    return true;
  }

  @Override
  public WorkloadFile next() {
    int card = (int) (dealt % DECK);
    if (card == 0) {
      Collections.shuffle(deck, random);
    }
    Kind kind = deck.get(card);
    long size = Math.round(kind.bytes * (1 + SIZE_SPREAD * (2 * random.nextDouble() - 1)));
    return new WorkloadFile(name(kind, Long.toHexString(seed) + "-" + dealt++), size);
  }

  private String name(Kind kind, String serial) {
    return switch (kind) {
      case BULLETIN -> "A_SMDL01EDZW251200_C_EDZW_20250125120000_" + serial + ".txt";
      case SEGMENT -> "H-000-MSG3__-MSG3________-IR_039___-" + serial + "___-202501252230-C_";
      case CHUNK ->
          "W_XX-EUMETSAT-Darmstadt,IMG+SAT,MTI1+FCI-1C-RRAD-FDHSI-FD--CHK-BODY--DIS-NC4E_C_EUMT_"
              + "20250626073728_IDPFI_OPE_20250626073332_20250626073411_N_JLS_O_"
              + serial
              + ".nc";
      case IMAGE ->
          "GOES-R-CMI-Imagery/Band"
              + (10 + random.nextInt(7))
              + "/OR_ABI-L2-CMIPF-M6_G19_s20251231900210_e20251231909530_c"
              + serial
              + ".nc";
    };
  }
}
