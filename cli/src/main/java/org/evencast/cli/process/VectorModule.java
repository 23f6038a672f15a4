package org.evencast.cli.process;

import org.slf4j.LoggerFactory;

/**
 * Loads the Vector API once the JVM is running. {@code --add-modules} would do the same, but it
 * prints a warning at every start that no option silences.
 */
public final class VectorModule {
  private VectorModule() {}

  /** Needs the export that the jar's manifest grants. Without it, the portable kernel runs. */
  public static void load() {
    try {
      Class.forName("jdk.internal.module.Modules")
          .getMethod("loadModule", String.class)
          .invoke(null, "jdk.incubator.vector");
    } catch (ReflectiveOperationException e) {
      LoggerFactory.getLogger(VectorModule.class).debug("Cannot load the Vector API", e);
    }
  }
}
