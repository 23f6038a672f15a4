package org.evencast.wire;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One page of a server's list of channels.
 *
 * @param revision higher for each new list of this server
 * @param page from 0 to {@code pages - 1}
 */
public record Announcement(
    String server, long revision, int page, int pages, List<Channel> channels) {
  public static final int MAX_PAGES = 256;

  private static final int ROOM = Norm.MAX_CONTROL - Statement.TRAILER - StreamId.MAX_NAME - 24;
  private static final int HEAD = 1;
  private static final int CHANNEL = 2;
  private static final int NAME = 1;
  private static final int GROUP = 2;
  private static final int SOURCE = 3;
  private static final int RESTRICTED = 4;

  /**
   * A channel on offer.
   *
   * @param source the source to join, for a source-specific channel
   * @param restricted whether its packets are encrypted
   */
  public record Channel(
      String name,
      long epoch,
      InetSocketAddress group,
      @Nullable InetAddress source,
      boolean restricted) {

    private byte[] encode() {
      WireWriter writer =
          new WireWriter()
              .field(NAME, new WireWriter().text(name).number(epoch))
              .field(GROUP, AddressFields.write(group));
      if (source != null) {
        writer.field(SOURCE, source.getAddress());
      }
      return (restricted ? writer.field(RESTRICTED) : writer).toBytes();
    }

    private static Channel decode(Fields fields) throws WireException {
      WireReader name = fields.get(NAME);
      WireReader source = fields.find(SOURCE);
      InetSocketAddress group = AddressFields.read(fields.get(GROUP));
      if (!group.getAddress().isMulticastAddress() || group.getPort() == 0) {
        throw new WireException("an announced address is no multicast group");
      }
      return new Channel(
          StreamId.readName(name),
          name.number(),
          group,
          source == null ? null : AddressFields.host(source),
          fields.has(RESTRICTED));
    }
  }

  /** Cuts a list of channels into pages that each fit a command. */
  public static List<Announcement> paginate(String server, long revision, List<Channel> channels) {
    List<List<Channel>> cut = new ArrayList<>(List.of(new ArrayList<>()));
    int used = 0;
    for (Channel channel : channels) {
      int bytes = channel.encode().length + 3;
      if (used + bytes > ROOM) {
        cut.add(new ArrayList<>());
        used = 0;
      }
      cut.get(cut.size() - 1).add(channel);
      used += bytes;
    }
    List<Announcement> result = new ArrayList<>();
    for (List<Channel> page : cut) {
      result.add(new Announcement(server, revision, result.size(), cut.size(), page));
    }
    return result;
  }

  public byte[] encode() {
    WireWriter head = new WireWriter().text(server).number(revision).number(page).number(pages);
    WireWriter writer = new WireWriter().field(HEAD, head);
    channels.forEach(channel -> writer.field(CHANNEL, channel.encode()));
    return Statement.finish(writer);
  }

  public static Announcement decode(byte[] bytes) throws WireException {
    Fields fields = Statement.ANNOUNCEMENT.read(bytes);
    List<Channel> channels = new ArrayList<>();
    for (WireReader channel : fields.all(CHANNEL)) {
      channels.add(Channel.decode(new Fields(channel)));
    }
    WireReader head = fields.get(HEAD);
    return new Announcement(
        StreamId.readName(head),
        head.number(),
        head.numberUpTo(MAX_PAGES - 1),
        head.numberUpTo(MAX_PAGES),
        channels);
  }
}
