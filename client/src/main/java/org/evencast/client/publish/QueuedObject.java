package org.evencast.client.publish;

import java.util.List;
import org.evencast.client.publish.VerifiedObject.Member;

/** An object in the publisher's queue. Batches take its files in order, a bundle's in slices. */
final class QueuedObject {
  final VerifiedObject object;
  final Publication publication;
  private final Runnable onRecorded;
  private int taken;

  QueuedObject(VerifiedObject object, Runnable onRecorded) {
    this.object = object;
    this.onRecorded = onRecorded;
    publication = new Publication(object.files().size(), object.description().stagingBytes());
  }

  /** How many files have been taken, which is also the index of the next. */
  int taken() {
    return taken;
  }

  boolean hasMore() {
    return taken < object.files().size();
  }

  Member take() {
    return object.files().get(taken++);
  }

  /** The ledger has answered for the files taken so far. */
  void sliceAnswered() {
    if (!hasMore()) {
      onRecorded.run();
    }
  }

  /** Deletes the files from this index on, of which the ledger knows nothing. */
  void abandonFrom(int first) {
    taken = object.files().size();
    List<Member> files = object.files().subList(first, taken);
    Verifier.deleteAll(files);
    files.forEach(file -> publication.fileEnded(PublishOutcome.DISK_ERROR));
  }
}
