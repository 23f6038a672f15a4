package org.evencast.bench.simhost;

import java.util.List;
import java.util.regex.Pattern;

/** Names the place in the product from which the simulated disk is being called. */
public final class CallSite {
  private static final Pattern PRODUCT =
      Pattern.compile("org\\.evencast\\.(?!bench\\.|common\\.files\\.Durability).*");

  private CallSite() {}

  /** Like "Shelf.replace:171". A method that only passes a flush on is named with its caller. */
  public static String here() {
    List<StackWalker.StackFrame> frames =
        StackWalker.getInstance()
            .walk(
                all ->
                    all.filter(frame -> PRODUCT.matcher(frame.getClassName()).matches())
                        .limit(2)
                        .toList());
    boolean passesOn = frames.size() > 1 && frames.get(0).getMethodName().startsWith("flush");
    return name(frames.get(0)) + (passesOn ? "<" + name(frames.get(1)) : "");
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
