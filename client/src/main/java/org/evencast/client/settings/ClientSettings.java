package org.evencast.client.settings;

import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.config.FixedKeys;
import org.evencast.common.config.Section;
import org.evencast.common.http.HttpSettings;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.HostName;
import org.evencast.common.net.Interfaces;
import org.evencast.reception.via.Via;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/**
 * Everything in client.toml.
 *
 * @param name what the station calls itself in its reports
 * @param interfaces where native multicast arrives; none if only relays are used
 * @param via the ways to receive, the preferred one first
 * @param announce the groups on which servers list their channels
 * @param http null for no HTTP port
 * @param nack whether the station has a return path
 * @param nackAddress where NACKs go, in place of the address that the server gives
 * @param catchUp the catch-up service, in place of the one that the server names
 * @param durable whether what is recorded as delivered survives a power cut
 */
public record ClientSettings(
    Path state,
    String name,
    List<String> interfaces,
    List<Via> via,
    List<GroupAddress> announce,
    @Nullable HttpSettings http,
    boolean nack,
    @Nullable InetSocketAddress nackAddress,
    @Nullable URI catchUp,
    boolean durable,
    Start start,
    KeySettings keys,
    Subscriptions subscriptions,
    Limits limits) {
  private static final String DEFAULT_HTTP = "127.0.0.1:8471";

  /** Where a station begins on a stream that it has never heard. */
  public enum Start {
    NOW,
    OLDEST
  }

  public static ClientSettings load(Path file) {
    return read(ConfigFile.load(file));
  }

  public static ClientSettings read(Section top) {
    List<GroupAddress> announce = top.values("announce", GroupAddress::parse);
    List<Via> via = Via.read(top);
    boolean nack = top.bool("nack", true);
    InetSocketAddress nackAddress = top.socket("nack-address").orElse(null);
    if (nackAddress != null && nackAddress.getPort() == 0) {
      throw top.error("nack-address", "this needs the server's port, from 1 to 65535");
    }
    ClientSettings settings =
        new ClientSettings(
            top.path("state", "state"),
            top.optional("name", ClientSettings::parseName).orElseGet(() -> HostName.or("station")),
            Interfaces.read(top, Via.hasMulticast(via)),
            via,
            announce.stream().distinct().toList(),
            HttpSettings.read(top, DEFAULT_HTTP),
            nack,
            nackAddress,
            top.optional("catch-up", ClientSettings::parseUrl).orElse(null),
            top.bool("durable", true),
            top.choice("start", Start.NOW),
            KeySettings.read(top),
            Subscriptions.read(top, !announce.isEmpty()),
            Limits.read(top.section("limits")));
    top.rejectUnknownKeys();
    if (settings.subscriptions.all().isEmpty()) {
      throw top.error("subscribe", "add a [[subscribe]] table with a channel and a directory");
    }
    return settings;
  }

  /** For a one-off run that takes all that is sent to one group, and opens no HTTP port. */
  public static ClientSettings oneOff(
      Path state, String interfaceName, Subscription subscription, boolean nack) {
    return new ClientSettings(
        state,
        HostName.or("station"),
        List.of(interfaceName),
        List.of(new Via.Multicast()),
        List.of(),
        null,
        nack,
        null,
        null,
        false,
        Start.OLDEST,
        KeySettings.NONE,
        new Subscriptions(List.of(subscription)),
        Limits.defaults().withoutStagingLimit());
  }

  /** The keys in which {@code wanted} differs. Only subscriptions can change while it runs. */
  public List<String> keysNeedingRestart(ClientSettings wanted) {
    FixedKeys<ClientSettings> fixed = new FixedKeys<>();
    fixed.add("state", ClientSettings::state);
    fixed.add("name", ClientSettings::name);
    fixed.add("interface", ClientSettings::interfaces);
    fixed.add("via", ClientSettings::via);
    fixed.add("announce", ClientSettings::announce);
    fixed.add("http or http-hosts", ClientSettings::http);
    fixed.add("nack", ClientSettings::nack);
    fixed.add("nack-address", ClientSettings::nackAddress);
    fixed.add("catch-up", ClientSettings::catchUp);
    fixed.add("durable", ClientSettings::durable);
    fixed.add("start", ClientSettings::start);
    fixed.add("trust", settings -> settings.keys.trust());
    fixed.add("key", settings -> settings.keys.key());
    fixed.add("limits", ClientSettings::limits);
    return fixed.differing(this, wanted);
  }

  private static String parseName(String text) {
    if (!StreamId.isValidName(text.strip())) {
      throw new IllegalArgumentException(
          "a station's name has 1 to " + StreamId.MAX_NAME + " bytes, no slash and no leading dot");
    }
    return text.strip();
  }

  /** Also takes a bare host and port, which is how server.toml spells the same thing. */
  private static URI parseUrl(String text) {
    String url = text.contains("://") ? text.strip() : "http://" + text.strip();
    String form = "write it like \"http://198.51.100.10:8472\"";
    try {
      URI uri = new URI(url);
      if (Stream.of("http", "https").noneMatch(scheme -> scheme.equalsIgnoreCase(uri.getScheme()))
          || uri.getHost() == null
          || uri.getRawUserInfo() != null
          || uri.getRawQuery() != null
          || uri.getRawFragment() != null) {
        throw new IllegalArgumentException("this is not the base URL of a web server: " + form);
      }
      return uri;
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException("this is not a URL: " + form, e);
    }
  }
}
