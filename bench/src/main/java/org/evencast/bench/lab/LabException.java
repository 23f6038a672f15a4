package org.evencast.bench.lab;

import java.util.concurrent.Callable;

/** Something in the lab failed, or did not happen in time. */
public final class LabException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public LabException(String message) {
    super(message);
  }

  private LabException(Exception cause) {
    super(cause);
  }

  /** Runs a step whose checked exceptions can only end the experiment. */
  public static <T> T attempt(Callable<T> step) {
    try {
      return step.call();
    } catch (RuntimeException e) {
      throw e;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LabException(e);
    } catch (Exception e) {
      throw new LabException(e);
    }
  }
}
