package org.evencast.cli.host;

import java.io.IOException;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** Facts from /proc and /sys. Where those are lacking, the answers are empty or zero. */
public final class KernelFacts {
  private KernelFacts() {}

  /** A setting such as {@code net/core/rmem_max}. */
  public static OptionalLong sysctl(String path) {
    return number("/proc/sys/" + path);
  }

  /** A number of an interface, such as {@code flags} or {@code statistics/rx_errors}. */
  public static OptionalLong ofInterface(String name, String path) {
    return number("/sys/class/net/" + name + "/" + path);
  }

  /** How many packets {@code rp_filter} has dropped, on any interface. */
  public static long reversePathDrops() {
    List<String[]> rows =
        rows("/proc/net/netstat").filter(row -> row[0].equals("TcpExt:")).toList();
    int column = rows.size() < 2 ? -1 : Arrays.asList(rows.get(0)).indexOf("IPReversePathFilter");
    return column < 0 ? 0 : Long.parseLong(rows.get(1)[column]);
  }

  /**
   * A number that changes when the first query for a joined group arrives: for IPv6 the count of
   * all queries, and for IPv4 whether the kernel has answered one for the group, or is about to.
   */
  public static OptionalLong queriesHeard(String device, InetAddress group) {
    if (group instanceof Inet6Address) {
      return rows("/proc/net/dev_snmp6/" + device)
          .filter(row -> row[0].equals("Icmp6InGroupMembQueries"))
          .mapToLong(row -> Long.parseLong(row[1]))
          .findFirst();
    }
    // A group's columns: address, users, timer, whether this host has reported it.
    String address = "%08X".formatted(words(group).getInt());
    return rows("/proc/net/igmp")
        .filter(row -> row[0].equals(address))
        .mapToLong(row -> row[2].startsWith("1") || row[3].equals("1") ? 1 : 0)
        .max();
  }

  /** Whether an interface has fallen back to IGMPv2 or v1, as it does when their querier asks. */
  public static boolean hasHeardOldQuerier(String device) {
    return rows("/proc/net/igmp")
        .filter(row -> row.length > 1 && row[1].replace(":", "").equals(device))
        .anyMatch(row -> !row[row.length - 1].equals("V3"));
  }

  /**
   * What the sockets now bound to these addresses have dropped, for those that have dropped any.
   */
  public static Map<InetSocketAddress, Long> socketDrops(List<InetSocketAddress> addresses) {
    Map<String, InetSocketAddress> byText = new HashMap<>();
    addresses.forEach(address -> byText.put(asInTables(address), address));
    Map<InetSocketAddress, Long> drops = new LinkedHashMap<>();
    Stream.concat(rows("/proc/net/udp"), rows("/proc/net/udp6"))
        .filter(row -> row.length > 12 && byText.containsKey(row[1]) && !row[12].equals("0"))
        .forEach(row -> drops.merge(byText.get(row[1]), Long.parseLong(row[12]), Long::sum));
    return drops;
  }

  private static String asInTables(InetSocketAddress address) {
    StringBuilder text = new StringBuilder();
    for (ByteBuffer words = words(address.getAddress()); words.hasRemaining(); ) {
      text.append("%08X".formatted(words.getInt()));
    }
    return text + ":%04X".formatted(address.getPort());
  }

  /** The interface that the main IPv4 routing table chooses for a destination. */
  public static Optional<String> routeTo(InetAddress destination) {
    int address = words(destination).getInt();
    // The columns: interface, destination, gateway, flags, two counts, metric, mask.
    return rows("/proc/net/route")
        .skip(1)
        .filter(row -> destination.getAddress().length == Integer.BYTES && !row[0].equals("*"))
        .filter(row -> (address & hex(row[7])) == hex(row[1]))
        .min(
            Comparator.comparingInt((String[] row) -> -Integer.bitCount(hex(row[7])))
                .thenComparingLong(row -> Long.parseLong(row[6])))
        .map(row -> row[0]);
  }

  /** The kernel prints an address as words in its own byte order. */
  private static ByteBuffer words(InetAddress address) {
    return ByteBuffer.wrap(address.getAddress()).order(ByteOrder.nativeOrder());
  }

  private static int hex(String word) {
    return Integer.parseUnsignedInt(word, 16);
  }

  private static OptionalLong number(String path) {
    return rows(path)
        .filter(row -> row[0].matches("\\d+|0x\\p{XDigit}+"))
        .mapToLong(row -> Long.decode(row[0]))
        .findFirst();
  }

  private static Stream<String[]> rows(String path) {
    try {
      return Files.readAllLines(Path.of(path), StandardCharsets.ISO_8859_1).stream()
          .map(line -> line.strip().split("\\s+", -1));
    } catch (IOException unavailable) {
      return Stream.empty();
    }
  }
}
