package org.evencast.client.publish;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import org.evencast.client.ledger.Intent;
import org.evencast.client.settings.Placement;
import org.evencast.common.files.Utf8Paths;
import org.evencast.wire.StreamId;

/** One rename that the ledger expects. Confined to the publisher until it is done. */
final class Move {
  final Publication publication;
  final StreamId stream;

  /** The subscription's or route's directory. {@link #directory} is the same, or one below it. */
  final Path top;

  final Path directory;

  /** No symbolic link below this is followed. */
  final Path lastTrusted;

  /** Its name without a number that {@code if-exists} has added. */
  final String plainName;

  final long size;
  final long queuedUs;
  Intent intent;
  Path staged;

  /** Whether it may have been copied from one staging area to another. */
  boolean mayHaveOtherCopies;

  Move(
      Publication publication,
      StreamId stream,
      Placement placement,
      Intent intent,
      VerifiedObject.Member file,
      long queuedUs) {
    this.publication = publication;
    this.stream = stream;
    top = placement.top();
    this.intent = intent;
    directory = placement.directory();
    lastTrusted = placement.lastTrusted();
    plainName = file.name();
    size = file.size();
    this.queuedUs = queuedUs;
    staged = requireNonNull(file.staged());
  }

  Path target() {
    return Utf8Paths.resolve(directory, intent.name());
  }

  PublishedFile delivery() {
    return new PublishedFile(stream, intent.name(), target(), size, queuedUs);
  }

  /** Call once, when the publisher has no more to do with the file. */
  void end(PublishOutcome how) {
    publication.fileEnded(how);
  }
}
