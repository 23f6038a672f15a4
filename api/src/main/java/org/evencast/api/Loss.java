package org.evencast.api;

import java.util.Optional;

/**
 * A file that was lost or has expired at the server, or a run of files whose names are unknown. If
 * their names become known, they are told again under the same numbers. Later versions may add
 * methods.
 */
public interface Loss {
  /** The name of the server that sent it. */
  String server();

  /** The name of its channel; empty from a stock NORM sender. */
  String channel();

  /** The number of the first file among those of that channel, as in the ledger. */
  long number();

  /** How many files: 1 if there is a name, and 0 if the station cannot know how many it lacks. */
  long count();

  /** The file's relative name, if it is known. */
  Optional<String> name();

  /** Why, in words for the operator. They may change in later versions. */
  String cause();
}
