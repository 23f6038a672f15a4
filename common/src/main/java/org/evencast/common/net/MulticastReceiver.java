package org.evencast.common.net;

/** Receives one group on one interface. */
public interface MulticastReceiver extends UdpEndpoint {
  /** Rides out a pause of about half a second at 300 Mb/s. It takes memory only while it fills. */
  int DEFAULT_BUFFER_BYTES = 16 << 20;

  /** Leaves the group and joins it again, which reminds a switch that forgot the membership. */
  void rejoin();

  /**
   * How often the kernel dropped what had arrived, mostly because the buffer was full. A run that
   * GRO merged may count as one. It is brought up to date twice a second, and stays 0 on NIO.
   */
  long kernelDrops();
}
