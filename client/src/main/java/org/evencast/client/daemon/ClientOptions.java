package org.evencast.client.daemon;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.evencast.client.publish.FileListener;

/** What a program that runs a {@link Client} may add to its settings. */
public final class ClientOptions {
  final List<FileListener> listeners = new ArrayList<>();

  BooleanSupplier losesPacket = () -> false;

  public ClientOptions listener(FileListener listener) {
    listeners.add(listener);
    return this;
  }

  /**
   * Stands in for a lossy network, in the demo and in tests: each datagram of a channel is dropped,
   * unread, if {@code losesPacket} says so. It is asked on the packet loop.
   */
  public ClientOptions induceLoss(BooleanSupplier losesPacket) {
    this.losesPacket = losesPacket;
    return this;
  }
}
