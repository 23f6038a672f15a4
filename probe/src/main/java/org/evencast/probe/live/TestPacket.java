package org.evencast.probe.live;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The header of a test packet.
 *
 * @param end whether it only says that the flow is over
 * @param run tells one flow from the next
 * @param clock equal for hosts that run on one kernel, and so read one clock; 0 if unknown
 * @param number counted in each group from 0; at the end, how many there were
 * @param sentNs by the sender's clock, since 1970
 * @param ageNs how long the flow had been running
 */
record TestPacket(boolean end, long run, long clock, long number, long sentNs, long ageNs) {
  static final int BYTES = 44;
  static final long THIS_CLOCK = bootId();

  private static final int DATA = 0x45565044; // "EVPD"
  private static final int END = 0x45565045; // "EVPE"

  /** Null if it is some other packet. */
  static @Nullable TestPacket read(ByteBuffer payload) {
    if (payload.limit() < BYTES
        || (payload.getInt(0) != DATA && payload.getInt(0) != END)
        || payload.getLong(20) < 0) {
      return null;
    }
    return new TestPacket(
        payload.getInt(0) == END,
        payload.getLong(4),
        payload.getLong(12),
        payload.getLong(20),
        payload.getLong(28),
        payload.getLong(36));
  }

  /** Makes the buffer a payload of this size, ready to send. */
  ByteBuffer write(ByteBuffer buffer, int size) {
    buffer.clear().putInt(end ? END : DATA).putLong(run).putLong(clock);
    return buffer.putLong(number).putLong(sentNs).putLong(ageNs).rewind().limit(size);
  }

  /** The clock with which the kernel stamps packets. */
  static long wallClockNs() {
    Instant now = Instant.now();
    return now.getEpochSecond() * 1_000_000_000 + now.getNano();
  }

  /** Linux draws it afresh at each boot. */
  private static long bootId() {
    try {
      return UUID.fromString(Files.readString(Path.of("/proc/sys/kernel/random/boot_id")).strip())
          .getMostSignificantBits();
    } catch (IOException | IllegalArgumentException notLinux) {
      return 0;
    }
  }
}
