package org.evencast.common.net;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.evencast.wire.StreamId;

/** This host's name, from the kernel: the JDK's way asks DNS and may wait long. */
public final class HostName {
  private HostName() {}

  /** The name, cut short if need be, with a suffix that tells this program from its neighbours. */
  public static String withSuffix(String fallback, String suffix) {
    return or(fallback).replaceFirst("^(.{1,40}).*", "$1") + "-" + suffix;
  }

  /** The name, or the fallback if it is unknown or not fit for a server or station. */
  public static String or(String fallback) {
    String name;
    try {
      name = Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
    } catch (IOException e) {
      name = System.getenv().getOrDefault("HOSTNAME", "");
    }
    return StreamId.isValidName(name) ? name : fallback;
  }
}
