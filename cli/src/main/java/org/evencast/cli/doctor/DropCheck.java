package org.evencast.cli.doctor;

import static org.evencast.cli.doctor.Finding.quote;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.evencast.cli.host.KernelFacts;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.MulticastReceiver;
import org.evencast.common.units.ByteSize;

/** Whether this host throws away what the network delivered. */
final class DropCheck {
  private static final String RAISE =
      "sysctl -w net.core.rmem_max=" + MulticastReceiver.DEFAULT_BUFFER_BYTES;

  private final long mostBuffer = KernelFacts.sysctl("net/core/rmem_max").orElse(-1);
  private final Map<String, Long> overrunsBefore = new LinkedHashMap<>();

  /** Make it before listening, since it compares counts of overruns from before and after. */
  DropCheck(List<String> devices) {
    devices.forEach(device -> overrunsBefore.put(device, overruns(device)));
  }

  /** Ask once the doctor's own sockets are closed: those that are left are the client's. */
  List<Finding> findings(Collection<GroupAddress> groups) {
    List<Finding> findings = new ArrayList<>();
    boolean clamped = mostBuffer >= 0 && mostBuffer < MulticastReceiver.DEFAULT_BUFFER_BYTES;
    if (clamped) {
      findings.add(
          Finding.warn(
              "buffer",
              "a station without CAP_NET_ADMIN gets a receive buffer of %s, not the %s that it asks for"
                  .formatted(
                      new ByteSize(mostBuffer),
                      new ByteSize(MulticastReceiver.DEFAULT_BUFFER_BYTES)),
              RAISE));
    } else if (mostBuffer >= 0) {
      findings.add(
          Finding.ok(
              "buffer", "the kernel allows a receive buffer of " + new ByteSize(mostBuffer)));
    }
    KernelFacts.socketDrops(groups.stream().map(GroupAddress::group).toList())
        .forEach(
            (group, drops) ->
                findings.add(
                    Finding.warn(
                        "drops",
                        "the kernel has dropped %d packets for %s that a running receiver did not read in time"
                            .formatted(drops, Addresses.format(group)),
                        clamped
                            ? RAISE + "   # then restart the daemon"
                            : "Nice=-10   # in the station's systemd unit: it is short of CPU, or was paused")));
    overrunsBefore.forEach(
        (device, before) -> {
          long overruns = overruns(device) - before;
          if (overruns > 0) {
            findings.add(
                Finding.warn(
                    "drops",
                    device + " had no room for " + overruns + " packets just now",
                    "ethtool -G " + quote(device) + " rx 4096"));
          }
        });
    return findings;
  }

  private static long overruns(String device) {
    return KernelFacts.ofInterface(device, "statistics/rx_missed_errors").orElse(0)
        + KernelFacts.ofInterface(device, "statistics/rx_fifo_errors").orElse(0);
  }
}
