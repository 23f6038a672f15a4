package org.evencast.common.http;

import java.net.InetSocketAddress;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import org.evencast.common.config.Section;
import org.evencast.common.net.Addresses;
import org.jspecify.annotations.Nullable;

/**
 * Where a daemon's status port listens, and whom it answers.
 *
 * @param configured whether the operator chose the address. If so, a busy port is an error; if not,
 *     it gives a warning and a free port
 * @param hosts the names, in lower case, by which it may be asked besides "localhost"
 */
public record HttpSettings(InetSocketAddress address, boolean configured, Set<String> hosts) {
  private static final Pattern NAME = Pattern.compile("[a-z0-9_][a-z0-9_.-]{0,252}");
  private static final Pattern PORT = Pattern.compile("\\.?(:\\d*)?$");
  private static final Pattern LITERAL =
      Pattern.compile("\\d{1,3}(\\.\\d{1,3}){3}|\\[[0-9a-f:.]+(%[\\w.-]+)?]");

  /** Reads {@code http}, {@code http-expose} and {@code http-hosts}. Null stands for no port. */
  public static @Nullable HttpSettings read(Section top, String defaultAddress) {
    boolean exposed = top.bool("http-expose", false);
    Set<String> hosts = Set.copyOf(top.values("http-hosts", HttpSettings::parseName));
    if (top.string("http", "").strip().matches("(?i)off|false|no|none")) {
      return null;
    }
    InetSocketAddress address =
        top.socket("http").orElseGet(() -> Addresses.parseUnicast(defaultAddress));
    if (!address.getAddress().isLoopbackAddress() && !exposed) {
      throw top.error(
          "http",
          "other hosts could read file and station names here, with no password: add http-expose = true to allow that, or use \"%s\""
              .formatted(defaultAddress));
    }
    return new HttpSettings(address, top.has("http"), hosts);
  }

  /**
   * Whether to answer a request with this Host header. A web site can point a name of its own at
   * this port and read it through a visitor's browser (DNS rebinding); an address it cannot.
   */
  boolean answersTo(@Nullable String header) {
    if (header == null) {
      return true; // No browser leaves it out.
    }
    String host = withoutPort(header);
    return host.equals("localhost") || LITERAL.matcher(host).matches() || hosts.contains(host);
  }

  private static String parseName(String text) {
    String name = withoutPort(text);
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException("write a host's name alone, like \"status.example.org\"");
    }
    return name;
  }

  private static String withoutPort(String host) {
    return PORT.matcher(host.strip().toLowerCase(Locale.ROOT)).replaceFirst("");
  }
}
