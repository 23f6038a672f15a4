package org.evencast.bench.simhost;

import java.util.Iterator;
import org.evencast.common.files.Durability;

/** Names the place in the product from which the simulated disk is being called. */
public final class CallSite {
  private CallSite() {}

  /** Like "Bundler.write:76". A method that only passes a flush on is named with its caller. */
  public static String here() {
    return StackWalker.getInstance().walk(all -> name(all.filter(CallSite::counts).iterator()));
  }

  private static String name(Iterator<StackWalker.StackFrame> frames) {
    StackWalker.StackFrame first = frames.next();
    while ((isNamedFlush(first) || isDurability(first)) && frames.hasNext()) {
      StackWalker.StackFrame caller = frames.next();
      if (!isRetry(first, caller)) {
        return name(first) + "<" + name(caller);
      }
    }
    return name(first);
  }

  /** A method that calls itself, directly or from a lambda, is still one place. */
  private static boolean isRetry(StackWalker.StackFrame called, StackWalker.StackFrame caller) {
    String method = called.getMethodName();
    return caller.getClassName().equals(called.getClassName())
        && (caller.getMethodName().equals(method)
            || caller.getMethodName().startsWith("lambda$" + method + "$"));
  }

  private static boolean counts(StackWalker.StackFrame frame) {
    return frame.getClassName().startsWith("org.evencast.")
        && !frame.getClassName().startsWith("org.evencast.bench.")
        && !(isDurability(frame) && frame.getMethodName().contains("flush"));
  }

  private static boolean isNamedFlush(StackWalker.StackFrame frame) {
    return frame.getMethodName().startsWith("flush");
  }

  private static boolean isDurability(StackWalker.StackFrame frame) {
    return frame.getClassName().equals(Durability.class.getName());
  }

  private static String name(StackWalker.StackFrame frame) {
    String type = frame.getClassName();
    return type.substring(type.lastIndexOf('.') + 1)
        + "."
        + frame.getMethodName()
        + ":"
        + frame.getLineNumber();
  }
}
