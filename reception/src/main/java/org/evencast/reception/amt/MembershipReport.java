package org.evencast.reception.amt;

import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.evencast.wire.WireException;

/** An IGMPv3 or MLDv2 report. Those of the older versions are read as the record that they mean. */
public record MembershipReport(boolean ipv6, List<GroupRecord> records) {
  private static final int IGMP_V1_JOIN = 0x12;
  private static final int IGMP_V2_JOIN = 0x16;
  private static final int IGMP_V2_LEAVE = 0x17;
  private static final int IGMP_V3 = 0x22;
  private static final int MLD_V1_JOIN = 131;
  private static final int MLD_V1_LEAVE = 132;
  private static final int MLD_V2 = 143;
  private static final List<GroupRecord.Type> TYPES = List.of(GroupRecord.Type.values());

  byte[] encode() {
    int room = 8 + records.stream().mapToInt(entry -> 20 + 16 * entry.sources().size()).sum();
    ByteBuffer out = ByteBuffer.allocate(room);
    out.putInt((ipv6 ? MLD_V2 : IGMP_V3) << 24).putInt(records.size());
    for (GroupRecord entry : records) {
      out.putInt((TYPES.indexOf(entry.type()) + 1) << 24 | entry.sources().size());
      out.put(entry.group().getAddress());
      entry.sources().forEach(source -> out.put(source.getAddress()));
    }
    return MembershipFraming.wrap(ipv6, MembershipFraming.ALL_ROUTERS, out);
  }

  static MembershipReport decode(IpPacket packet) throws WireException {
    ByteBuffer in = MembershipFraming.unwrap(packet);
    boolean ipv6 = packet.ipv6;
    int type = in.getInt() >>> 24;
    IpPacket.require(ipv6 == (type >= MLD_V1_JOIN), "not a membership report");
    return new MembershipReport(
        ipv6,
        switch (type) {
          case IGMP_V3, MLD_V2 -> decodeRecords(in, ipv6);
          case IGMP_V1_JOIN, IGMP_V2_JOIN, MLD_V1_JOIN ->
              decodeOld(in, ipv6, GroupRecord.Type.IS_EXCLUDE);
          case IGMP_V2_LEAVE, MLD_V1_LEAVE -> decodeOld(in, ipv6, GroupRecord.Type.TO_INCLUDE);
          default -> throw new WireException("not a membership report");
        });
  }

  private static List<GroupRecord> decodeOld(ByteBuffer in, boolean ipv6, GroupRecord.Type type) {
    in.get(new byte[ipv6 ? 4 : 0]);
    return List.of(new GroupRecord(type, Ip.getAddress(in, ipv6), List.of()));
  }

  private static List<GroupRecord> decodeRecords(ByteBuffer in, boolean ipv6) {
    List<GroupRecord> records = new ArrayList<>();
    for (int left = in.getInt() & 0xffff; left > 0; left--) {
      int code = in.get() & 0xff;
      int auxiliaryWords = in.get() & 0xff;
      int count = in.getShort() & 0xffff;
      InetAddress group = Ip.getAddress(in, ipv6);
      List<InetAddress> sources = new ArrayList<>();
      while (sources.size() < count) {
        sources.add(Ip.getAddress(in, ipv6));
      }
      in.get(new byte[4 * auxiliaryWords]);
      if (code >= 1 && code <= TYPES.size()) {
        records.add(new GroupRecord(TYPES.get(code - 1), group, sources));
      }
    }
    return records;
  }
}
