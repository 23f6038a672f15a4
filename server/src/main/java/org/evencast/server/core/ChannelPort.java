package org.evencast.server.core;

import java.util.function.Consumer;
import org.evencast.wire.Statement;

/**
 * What a channel asks of its driver. Every call comes on the packet loop and must not block, nor
 * call back into the core before it returns, except for {@link #sign}.
 */
public interface ChannelPort extends PacketOutlet {
  void read(BlockRead read);

  /** A lane has gained room: see {@link ChannelSender#room}. */
  void roomMade();

  /** That many leading blocks of a pass are out. Comes about once a second for a long pass. */
  void progressed(Pass pass, int blocks);

  /** A pass is over, parity included; or it was cut short, because a block could not be read. */
  void passed(Pass pass, boolean whole);

  /**
   * A station asks for objects that the core has forgotten. The driver answers, always, with {@link
   * ChannelSender#recalled}, giving those from {@code from} to before {@code to} that it retains.
   */
  void recall(long from, long to);

  /** Hands the statement back on the packet loop, now or later, signed if the server has a key. */
  void sign(Statement kind, byte[] statement, Consumer<byte[]> then);
}
