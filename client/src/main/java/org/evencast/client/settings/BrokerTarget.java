package org.evencast.client.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.common.broker.BrokerAddress;
import org.evencast.common.config.Section;
import org.jspecify.annotations.Nullable;

/**
 * A forward to an MQTT broker.
 *
 * @param baseUrl ends in a slash. With it the messages are WIS2's, and link to their files
 * @param baseDirectory what that URL serves; null if a file's name alone follows the URL
 */
public record BrokerTarget(
    BrokerAddress broker,
    ForwardTemplate topic,
    @Nullable ForwardTemplate baseUrl,
    @Nullable Path baseDirectory,
    Duration retry)
    implements HandoffTarget {
  /** A topic has no "@" here, so that the tail of a password can never be taken for one. */
  private static final Pattern URL =
      Pattern.compile(
          "(?i:mqtt(s?))://(?:([^:@/\\s]+)(?::(\\S*))?@)?([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?/([^@]+)");

  private static final int PLAIN_PORT = 1883;
  private static final int TLS_PORT = 8883;
  private static final int MOST_LOGIN_CHARACTERS = 4096;

  /** An error never quotes the URL, since it may hold a password. */
  static BrokerTarget read(Section section, String to, Duration retry) {
    Matcher url = URL.matcher(to);
    if (!url.matches()) {
      throw section.error(
          "to",
          "write this like \"mqtts://broker.example.org/TOPIC\", with no @ in the topic, and %20 for a space in a password");
    }
    ForwardTemplate baseUrl = section.optional("base-url", BrokerTarget::parseBase).orElse(null);
    Path baseDirectory = section.optional("base-directory", section::resolve).orElse(null);
    if (baseDirectory != null && baseUrl == null) {
      throw section.error("base-directory", "this needs the base-url at which it is served");
    }
    return new BrokerTarget(
        readAddress(section, url),
        section.value("to", unused -> parseTopic(url.group(6))),
        baseUrl,
        baseDirectory,
        retry);
  }

  @Override
  public Kind kind() {
    return Kind.ANNOUNCEMENT;
  }

  @Override
  public String name() {
    boolean usualPort = broker.port() == (broker.tls() ? TLS_PORT : PLAIN_PORT);
    return "%s://%s/%s"
        .formatted(
            broker.tls() ? "mqtts" : "mqtt", usualPort ? broker.host() : broker, topic.text());
  }

  private static BrokerAddress readAddress(Section section, Matcher url) {
    boolean tls = !url.group(1).isEmpty();
    int port = url.group(5) != null ? Integer.parseInt(url.group(5)) : tls ? TLS_PORT : PLAIN_PORT;
    if (port < 1 || port > 0xffff) {
      throw section.error("to", "a port is from 1 to 65535");
    }
    Path ca = section.optional("ca", section::resolve).orElse(null);
    if (ca != null && !tls) {
      throw section.error("ca", "only a URL that begins with mqtts:// uses TLS");
    }
    String user = login(section, "user", url.group(2));
    String password = login(section, "password", url.group(3));
    Path passwordFile = section.optional("password-file", section::resolve).orElse(null);
    if (password != null && passwordFile != null) {
      throw section.error("password-file", "give either this or a password");
    }
    if (user == null && (password != null || passwordFile != null)) {
      throw section.error("user", "a password needs a user");
    }
    return new BrokerAddress(url.group(4), port, tls, ca, user, password, passwordFile);
  }

  private static @Nullable String login(Section section, String key, @Nullable String inUrl) {
    String value = section.optional(key, text -> text).orElse(null);
    if (inUrl != null) {
      if (value != null) {
        throw section.error(key, "the URL in 'to' has one already");
      }
      if (!inUrl.matches("[^%]*+(%\\p{XDigit}{2}[^%]*+)*+")) {
        throw section.error("to", "write a percent sign in the " + key + " as %25");
      }
      value = URLDecoder.decode(inUrl.replace("+", "%2B"), UTF_8);
    }
    if (value != null && (value.length() > MOST_LOGIN_CHARACTERS || value.contains("\0"))) {
      throw section.error(
          key, "this may have up to " + MOST_LOGIN_CHARACTERS + " characters, and no NUL");
    }
    return value;
  }

  private static ForwardTemplate parseTopic(String topic) {
    if (topic.contains("+") || topic.contains("#") || topic.startsWith("$")) {
      throw new IllegalArgumentException("a topic to publish on has no + or #, and no $ in front");
    }
    if (topic.contains("?")) {
      throw new IllegalArgumentException("the URL takes no options: give each a key of its own");
    }
    return ForwardTemplate.parse(topic);
  }

  /** WIS2 allows these four schemes. The URL is public, so it must hold no credentials. */
  private static ForwardTemplate parseBase(String text) {
    ForwardTemplate base = ForwardTemplate.parse(text.strip().replaceFirst("/*$", "/"));
    String sample = base.fill("c", "s", Instant.EPOCH, name -> name);
    try {
      if (sample.matches("(https?|s?ftp)://[^/@{}]+/[!-~&&[^?#]]*")
          && new URI(sample).getHost() != null) {
        return base;
      }
    } catch (URISyntaxException e) {
      // The message below says what is wanted.
    }
    throw new IllegalArgumentException(
        "write this like \"https://data.example.org/{channel}\": http, https, ftp or sftp, percent-encoded, with no user and no query");
  }
}
