package org.evencast.client.handoff;

import org.evencast.common.bucket.BucketException;
import org.evencast.common.net.OutageException;
import org.jspecify.annotations.Nullable;

/**
 * How one try to hand a file on has ended.
 *
 * @param cause empty for a success
 * @param sha256 the file's, in hex, if the try has worked it out
 */
record CarryResult(Verdict verdict, String cause, @Nullable String sha256) {
  static final CarryResult DONE = new CarryResult(Verdict.DONE, "", null);

  enum Verdict {
    DONE,
    /** This file has failed, and others may pass. */
    FAILED,
    /** The file is no longer in its place as it was delivered. */
    GONE,
    /** No file would pass. That does not count against this one. */
    OUTAGE
  }

  static CarryResult failed(String cause) {
    return new CarryResult(Verdict.FAILED, cause, null);
  }

  static CarryResult of(Throwable failure) {
    Verdict verdict;
    if (failure instanceof DeliveredContent.GoneException) {
      verdict = Verdict.GONE;
    } else if (failure instanceof BucketException refusal && refusal.isAboutOneKey()) {
      verdict = Verdict.FAILED;
    } else {
      verdict = failure instanceof OutageException ? Verdict.OUTAGE : Verdict.FAILED;
    }
    return new CarryResult(verdict, String.valueOf(failure.getMessage()), null);
  }
}
