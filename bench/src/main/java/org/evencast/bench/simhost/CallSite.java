package org.evencast.bench.simhost;

import java.util.List;
import org.evencast.common.files.Durability;

/** Names the place in the product from which the simulated disk is being called. */
public final class CallSite {
  private CallSite() {}

  /** Like "Bundler.write:76". A method that only passes a flush on is named with its caller. */
  public static String here() {
    List<StackWalker.StackFrame> frames =
        StackWalker.getInstance().walk(all -> all.filter(CallSite::counts).limit(2).toList());
    StackWalker.StackFrame first = frames.get(0);
    boolean passesOn = frames.size() > 1 && (isNamedFlush(first) || isDurability(first));
    return name(first) + (passesOn ? "<" + name(frames.get(1)) : "");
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
