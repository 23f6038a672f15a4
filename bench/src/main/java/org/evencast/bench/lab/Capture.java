package org.evencast.bench.lab;

import static org.evencast.bench.lab.LabException.attempt;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.evencast.probe.capture.CaptureReader;
import org.evencast.probe.capture.Datagram;
import org.evencast.probe.flow.Flow;

/** A running tcpdump. Asking for any result ends it, and fails if the capture has gaps. */
public final class Capture {
  // The kernel hands tcpdump a partly filled buffer after a second.
  private static final Duration BUFFER_DELAY = Duration.ofMillis(1_200);
  private static final Pattern NO_GAPS = Pattern.compile("(?m)^0 packets dropped by kernel");

  private final Path file;
  private final Job tcpdump;

  Capture(Host host, String device, List<String> options) {
    file = attempt(() -> Files.createTempFile(host.directory(), "capture", ".pcap"));
    List<Object> command = new ArrayList<>(List.of("tcpdump", "-i", device, "-w", file));
    command.addAll(List.of("-Z", "root", "-p", "-B", "65536", "--time-stamp-precision=nano"));
    command.addAll(options);
    tcpdump = host.start(command.toArray());
    tcpdump.awaitLine("listening on");
  }

  /** The pcap file. */
  public Path file() {
    if (tcpdump.isAlive()) {
      Lab.pause(BUFFER_DELAY);
      tcpdump.stop();
    }
    if (!NO_GAPS.matcher(tcpdump.log()).find()) {
      throw new LabException("the capture has gaps: " + tcpdump);
    }
    return file;
  }

  /** Ends it at once, for when no result is wanted. */
  public void close() {
    tcpdump.stop();
  }

  public void read(Consumer<Datagram> listener) {
    attempt(() -> CaptureReader.read(file(), listener));
  }

  /** The times and frame sizes of all its datagrams. */
  public Flow flow() {
    Flow flow = new Flow();
    read(datagram -> flow.add(datagram.timeNs(), datagram.frameBytes()));
    return flow;
  }
}
