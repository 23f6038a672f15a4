package org.evencast.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * What one channel of one server sends for as long as the server is sure of its own past.
 *
 * @param epoch 48 bits, higher for each new stream of the channel; 0 for a stock NORM sender
 */
public record StreamId(String server, String channel, long epoch) {
  /** The limit for a server's, channel's or station's name, in UTF-8 bytes. */
  public static final int MAX_NAME = 64;

  /** Stands for the server and channel names in messages that have no room for them. */
  public long channelId() {
    byte[] digest = Sha256.newDigest().digest((server + '\0' + channel).getBytes(UTF_8));
    return Norm.get(digest, 0, 8);
  }

  public boolean isOfSameChannel(StreamId other) {
    return server.equals(other.server) && channel.equals(other.channel);
  }

  /** The NORM node id of the sender, which may be neither 0 nor all ones. */
  public int sourceId() {
    return (int) (channelId() >>> 34) | 1 << 30;
  }

  /** Whether a server, channel or station may be called this. It is safe as a directory's name. */
  public static boolean isValidName(String name) {
    return !name.isBlank()
        && name.getBytes(UTF_8).length <= MAX_NAME
        && !name.startsWith(".")
        && name.chars().noneMatch(c -> c == '/' || c == '\\' || Character.isISOControl(c));
  }

  static String readName(WireReader reader) throws WireException {
    String name = reader.text();
    if (!isValidName(name)) {
      throw new WireException("a server, channel or station has a name that is not allowed");
    }
    return name;
  }
}
