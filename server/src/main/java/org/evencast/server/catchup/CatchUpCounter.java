package org.evencast.server.catchup;

import org.evencast.common.metrics.CounterKind;

/** What the catch-up service counts. */
public enum CatchUpCounter implements CounterKind {
  CATCH_UP_REQUESTS("Requests answered by the catch-up service."),
  CATCH_UP_BYTES("Bytes of the bodies of the catch-up service's answers."),
  CATCH_UP_REFUSED("Connections turned away at catch-up-connections.");

  private final String help;

  CatchUpCounter(String help) {
    this.help = help;
  }

  @Override
  public String help() {
    return help;
  }
}
