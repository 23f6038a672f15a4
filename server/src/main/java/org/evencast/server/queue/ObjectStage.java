package org.evencast.server.queue;

/** How far an object has come. The database holds the ordinals. */
public enum ObjectStage {
  /** It has no number yet. */
  QUEUED,
  SENDING,
  /** It waits for its next repeat. */
  RESTING,
  REPEATING,
  /** Its last pass is over, and it is retained. */
  SENT,
  /** Its content is gone, and its row remains as history. */
  RELEASED,
  /** It has expired, a bundle of names stands for it, and its content is yet to be removed. */
  DROPPED
}
