package org.evencast.client.core;

import org.evencast.common.util.Ranges;
import org.evencast.wire.Description;
import org.evencast.wire.FileList;
import org.evencast.wire.Layout;
import org.evencast.wire.Status;

/** What one stream asks of its driver, and tells its ledger. */
public interface StreamPort {
  /** What the stream still waits for. Asked once, right after it is opened. */
  Resume resume();

  /** An object's first packet has arrived, or it is being resumed. */
  ObjectSink stage(long object, Layout layout);

  /** False if the object is filtered out: the core discards it and asks for no more of it. */
  boolean accepts(Description description);

  /**
   * The core waits no more for the objects from {@code from} to before {@code to}. They go to
   * catch-up, or are lost. A staged one's sink is told first.
   */
  void gaveUp(long from, long to, Cause cause);

  /**
   * The stream's status, at most twice a second, when it or the floor has changed.
   *
   * @param floor every object before this is settled, filtered or given up
   */
  void advanced(Status status, long floor);

  /**
   * Follows {@link #advanced} with the objects past the floor that have been given up. A record
   * that had not heard of them, or could not tell them from their neighbours, could not act on
   * {@link #gaveUp}.
   */
  default void stillGivenUp(Ranges objects) {}

  /** When files were sent. It comes before any of them is given up. A driver need not keep it. */
  default void timed(SendTimeline news) {}

  /** A believable page that names at least one file which has not arrived. */
  void listed(FileList page);

  /** Whether what the core gives up would be fetched by catch-up. */
  boolean canCatchUp();

  /** Whether the ledger is too far behind to take more. The core then starts and ends nothing. */
  boolean isCongested();

  /** Whether catch-up has yet to fetch something that the core has given up. */
  boolean isCatchingUp();

  /** The core has let go of the stream, which may be heard again: nothing is given up. */
  void suspended();

  /** The core has dropped the stream, after giving up all that it waited for. */
  void ended();
}
