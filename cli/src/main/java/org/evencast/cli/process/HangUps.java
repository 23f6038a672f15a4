package org.evencast.cli.process;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.concurrent.Semaphore;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Catches SIGHUP. */
public final class HangUps {
  private static final Logger LOG = LoggerFactory.getLogger(HangUps.class);

  private HangUps() {}

  /** From now on SIGHUP gives a permit, and no longer stops the process. */
  public static Semaphore permits() {
    Semaphore signals = new Semaphore(0);
    Runnable action = signals::release;
    try {
      // By reflection, because javac's warning about sun.misc.Signal cannot be suppressed.
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.lookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance("HUP"),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run, 0, signal)));
    } catch (ReflectiveOperationException e) {
      LOG.warn("SIGHUP cannot be caught here, so it would stop the daemon");
    }
    return signals;
  }
}
