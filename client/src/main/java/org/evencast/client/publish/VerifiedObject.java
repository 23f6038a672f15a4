package org.evencast.client.publish;

import java.nio.file.Path;
import java.util.List;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.wire.Description;
import org.evencast.wire.Sha256;
import org.jspecify.annotations.Nullable;

/** An object whose files are staged one by one, and only need to be moved to {@code directory}. */
public record VerifiedObject(
    StreamLedger stream, Description description, Path directory, List<Member> files) {
  /**
   * One file.
   *
   * @param staged null if the server's policy dropped the file
   * @param flushed whether its content needs no more flushing
   * @param hash of the file itself; for one from a bundle, null unless it was asked for
   */
  public record Member(
      String name,
      long size,
      long queuedUs,
      @Nullable Path staged,
      boolean flushed,
      @Nullable Sha256 hash,
      boolean withdrawn) {
    /** A file that the server's operator has not withdrawn. */
    public Member(
        String name,
        long size,
        long queuedUs,
        @Nullable Path staged,
        boolean flushed,
        @Nullable Sha256 hash) {
      this(name, size, queuedUs, staged, flushed, hash, false);
    }
  }

  /** The time of day at which a file was queued, by the server's clock; 0 if that is unknown. */
  long queuedAtUs(Member file) {
    return Math.max(0, file.queuedUs - description.aheadUs());
  }
}
