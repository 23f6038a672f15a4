package org.evencast.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URI;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.evencast.common.config.TomlText;

/** Spells a URI out as configuration files, so that one reader checks every value. */
record ChannelUri(Map<String, String> values) {
  private static final List<String> SERVER = List.of("interface", "rate", "ttl");
  private static final List<String> CHANNEL =
      List.of("parity", "survive-loss", "survive-outage", "compress");
  private static final List<String> CLIENT = List.of("interface", "nack", "start");
  private static final List<String> PLACES = List.of("inbox", "directory");
  private static final List<String> KEYS =
      Stream.of(SERVER, CHANNEL, CLIENT, PLACES).flatMap(List::stream).distinct().toList();

  static ChannelUri parse(URI uri) {
    if (!"evencast".equalsIgnoreCase(uri.getScheme())
        || uri.getAuthority() == null
        || uri.getFragment() != null) {
      throw new SettingsException(
          uri + ": write it like evencast://239.255.77.2:4701/news?interface=eth0&rate=50M");
    }
    Map<String, String> values = new HashMap<>();
    for (String pair : Objects.requireNonNullElse(uri.getRawQuery(), "").split("&", -1)) {
      String[] parts = pair.split("=", 2);
      if (pair.isEmpty()) {
        continue;
      }
      if (!KEYS.contains(parts[0])) {
        throw new SettingsException(
            "%s: \"%s\" is not one of %s".formatted(uri, parts[0], String.join(", ", KEYS)));
      }
      if (parts.length < 2 || values.put(parts[0], decode(parts[1])) != null) {
        throw new SettingsException("%s: give %s exactly one value".formatted(uri, parts[0]));
      }
    }
    String channel = uri.getPath().replaceFirst("^/", "");
    values.put("name", channel.isEmpty() ? "files" : channel);
    values.put("address", uri.getAuthority());
    values.putIfAbsent("inbox", "outgoing");
    values.putIfAbsent("directory", "incoming");
    return new ChannelUri(Map.copyOf(values));
  }

  String serverToml() {
    return "state = 'state/server'\nhttp = 'off'\n"
        + lines(SERVER)
        + "[[channel]]\n"
        + lines(List.of("name", "address", "inbox"))
        + lines(CHANNEL);
  }

  String clientToml() {
    return "state = 'state/client'\nhttp = 'off'\n"
        + lines(CLIENT)
        + "[[subscribe]]\n"
        + lines(List.of("address", "directory"));
  }

  private String lines(List<String> keys) {
    return keys.stream()
        .filter(values::containsKey)
        .map(key -> TomlText.setting(key, Objects.requireNonNull(values.get(key))) + "\n")
        .collect(joining());
  }

  /** A plus sign stands for a space only in HTML forms. */
  private static String decode(String raw) {
    return URLDecoder.decode(raw.replace("+", "%2B"), UTF_8);
  }
}
