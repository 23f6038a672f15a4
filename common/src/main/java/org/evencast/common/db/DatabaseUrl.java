package org.evencast.common.db;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a {@link DatabaseServer} is, as PostgreSQL's own tools write it. Its text has no password.
 *
 * @param hosts one or more, with commas between them. The one that can be written to is used
 * @param options those after the question mark, and the user and password
 */
public record DatabaseUrl(String hosts, String database, Map<String, String> options) {
  /** It is read without a user first, since an option may hold an "@" too. */
  private static final Pattern URL =
      Pattern.compile(
          "(?i:postgres(?:ql)?)://(?:([^:@/]*)(?::(.*))?@)??([^@/?]+)/([^@/?]+)(?:\\?(.*))?");

  private static final String HOST = "([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?";
  private static final Pattern PORT = Pattern.compile(":(\\d+)(?:,|$)");
  private static final List<String> OPTIONS =
      List.of("user", "password", "sslmode", "sslrootcert", "sslcert", "sslkey", "sslpassword");
  private static final List<String> SSL_MODES =
      List.of("disable", "allow", "prefer", "require", "verify-ca", "verify-full");

  /**
   * Reads a URL. An error never quotes it, since a slip may have put the password anywhere.
   *
   * @param resolve makes the name of a file absolute
   */
  public static DatabaseUrl parse(String text, Function<String, Path> resolve) {
    Matcher url = URL.matcher(text.strip());
    if (!url.matches() || !url.group(3).matches(HOST + "(, ?" + HOST + ")*")) {
      throw new IllegalArgumentException(
          "write this like \"postgresql://evencast@db1:5432,db2:5432/evencast\"");
    }
    if (PORT.matcher(url.group(3))
        .results()
        .anyMatch(port -> Integer.parseInt(port.group(1)) > 0xffff)) {
      throw new IllegalArgumentException("a port is above the highest, 65535");
    }
    Map<String, String> options = new TreeMap<>();
    if (url.group(1) != null) {
      options.put("user", decode(url.group(1)));
    }
    if (url.group(2) != null) {
      options.put("password", decode(url.group(2)));
    }
    for (String option : url.group(5) == null ? new String[0] : url.group(5).split("&", -1)) {
      String[] pair = option.split("=", 2);
      if (pair.length < 2 || !OPTIONS.contains(pair[0])) {
        throw new IllegalArgumentException(
            "after the question mark, it takes only " + String.join(", ", OPTIONS));
      }
      options.put(pair[0], decode(pair[1]));
    }
    if (!SSL_MODES.contains(options.getOrDefault("sslmode", "prefer"))) {
      throw new IllegalArgumentException("sslmode is one of " + String.join(", ", SSL_MODES));
    }
    for (String file : List.of("sslrootcert", "sslcert", "sslkey")) {
      options.computeIfPresent(file, (key, name) -> resolve.apply(name).toString());
    }
    return new DatabaseUrl(url.group(3).replace(" ", ""), decode(url.group(4)), options);
  }

  private static String decode(String part) {
    if (!part.matches("[^%]*+(%\\p{XDigit}{2}[^%]*+)*+")) {
      throw new IllegalArgumentException("write a percent sign as %25");
    }
    return URLDecoder.decode(part.replace("+", "%2B"), UTF_8);
  }

  @Override
  public String toString() {
    String user = options.get("user");
    return "postgresql://" + (user == null ? "" : user + "@") + hosts + "/" + database;
  }
}
