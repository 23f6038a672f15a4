package org.evencast.client.publish;

import java.nio.file.Path;
import java.util.List;
import org.evencast.client.ledger.StreamLedger;
import org.evencast.common.wire.Description;
import org.jspecify.annotations.Nullable;

/** An object whose files are staged one by one, and only need to be moved to {@code directory}. */
public record Verified(
    StreamLedger stream, Description description, Path directory, List<Member> files) {
  /**
   * One file.
   *
   * @param staged null if the server's policy dropped the file
   * @param flushed whether its content needs no more flushing
   */
  public record Member(
      String name, long size, long queuedUs, @Nullable Path staged, boolean flushed) {}
}
