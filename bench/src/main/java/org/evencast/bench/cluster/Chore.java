package org.evencast.bench.cluster;

import static org.evencast.bench.lab.LabException.attempt;

import java.io.IOException;

/** A step with a real server, whose failure can only end the experiment. */
interface Chore {
  void run() throws IOException;

  static void perform(Chore chore) {
    attempt(
        () -> {
          chore.run();
          return chore;
        });
  }
}
