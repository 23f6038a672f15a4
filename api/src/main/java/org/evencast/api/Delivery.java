package org.evencast.api;

import java.nio.file.Path;

/** A file that was verified and put in its place. Later versions may add methods. */
public interface Delivery {
  /** The name of the server that sent it. */
  String server();

  /** The name of its channel; empty from a stock NORM sender. */
  String channel();

  /** Its number among the files of that channel, as in the ledger. */
  long number();

  /** Its relative name, with slashes between directories. */
  String name();

  /** Where it was put. By now a later version, or retention, may have taken its place. */
  Path path();

  /** Its size in bytes. */
  long size();
}
