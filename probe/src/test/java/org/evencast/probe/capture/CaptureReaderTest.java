package org.evencast.probe.capture;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CaptureReaderTest {
  /** VLAN 5, then the first 30 bytes of a 1,000-byte packet with DSCP 46 and TTL 16. */
  private static final String FRAME =
      "01005e010101 020000000001 81000005 0800"
          + "45b803e8 00004000 10110000 c6336401 ef010101 1000125d 03d40000 abcd";

  private static final String PCAP_HEADER = "a1b2c3d4 00020004 00000000 00000000 00000030 00000001";
  private static final String PCAP = PCAP_HEADER + "00000002 00000003 00000030 000003fa" + FRAME;

  @TempDir Path directory;
  private final List<Datagram> found = new ArrayList<>();

  private CaptureReader.Summary read(String hex) throws IOException {
    byte[] bytes = HexFormat.of().parseHex(hex.replace(" ", ""));
    return CaptureReader.read(Files.write(directory.resolve("capture"), bytes), found::add);
  }

  @Test
  void readsBigEndianPcapUpToWhereItWasCut() throws IOException {
    assertThat(read(PCAP + "0000")).isEqualTo(new CaptureReader.Summary(1, 0, 1_000, true));
    Datagram datagram = found.get(0);
    assertThat(datagram.timeNs()).isEqualTo(2_000_003_000);
    assertThat(datagram.destination()).isEqualTo(new InetSocketAddress("239.1.1.1", 4701));
    assertThat(List.of(datagram.frameBytes(), datagram.ttl(), datagram.dscp()))
        .containsExactly(1_014, 16, 46);
  }

  @Test
  void readsLittleEndianPcapngInNanoseconds() throws IOException {
    String section = "0a0d0d0a 1c000000 4d3c2b1a 01000000 ffffffffffffffff 1c000000";
    String link = "01000000 20000000 01000000 30000000 09000100 09000000 00000000 20000000";
    String packet = "06000000 50000000 00000000 01000000 07000000 30000000 fa030000";
    assertThat(read(section + link + packet + FRAME + "50000000"))
        .isEqualTo(new CaptureReader.Summary(1, 0, 1, false));
    assertThat(found.get(0).timeNs()).isEqualTo((1L << 32) + 7);
  }

  @Test
  void namesWhatIsWrongWithAFile() {
    assertThatThrownBy(() -> read("1f8b0800")).hasMessageContaining("not a pcap");
    assertThatThrownBy(() -> read(PCAP_HEADER + "00000002 00000003 7fffffff 000003fa"))
        .hasMessageContaining("damaged");
  }

  @Test
  void refusesATimestampThatWouldOverflow() {
    String section = "0a0d0d0a 1c000000 4d3c2b1a 01000000 ffffffffffffffff 1c000000";
    String link = "01000000 14000000 01000000 30000000 14000000";
    for (String high : List.of("ffffffff", "00000001")) {
      String packet = "06000000 50000000 00000000" + high + "07000000 30000000 fa030000";
      assertThatThrownBy(() -> read(section + link + packet + FRAME + "50000000"))
          .hasMessageContaining("timestamp is damaged");
    }
  }
}
