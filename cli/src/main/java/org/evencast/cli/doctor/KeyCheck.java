package org.evencast.cli.doctor;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.evencast.client.settings.ClientSettings;
import org.evencast.client.settings.KeySettings;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.TomlText;
import org.evencast.common.keys.Signatures;
import org.evencast.wire.Announcement;
import org.evencast.wire.Statement;

/** Checks what servers announce against a station's keys. */
final class KeyCheck {
  private final ClientSettings settings;
  private final Map<Announcement, byte[]> pages;

  KeyCheck(ClientSettings settings, Map<Announcement, byte[]> pages) {
    this.settings = settings;
    this.pages = pages;
  }

  /**
   * One finding for each server that offers a subscribed channel, if the station has {@code trust}.
   */
  List<Finding> trust() {
    Map<String, Finding> byServer = new TreeMap<>();
    pages.forEach(
        (page, statement) -> {
          if (!settings.keys().trust().isEmpty()
              && page.channels().stream().anyMatch(this::isWanted)) {
            // One good signature is enough: anybody can send a bad one in the server's name.
            byServer.merge(
                page.server(),
                signature(page.server(), statement),
                (one, other) -> one.level() == Finding.Level.OK ? one : other);
          }
        });
    return List.copyOf(byServer.values());
  }

  private Finding signature(String server, byte[] statement) {
    long signer = Signatures.signer(Statement.ANNOUNCEMENT, statement);
    if (signer < 0) {
      return Finding.fail(
          "trust",
          "server " + server + " signs nothing, so this station believes none of it",
          TomlText.setting("key", "server.key")
              + "   # in server.toml: the private half of the key trusted here");
    }
    if (settings.keys().trust().stream()
        .noneMatch(key -> Signatures.verify(key, Statement.ANNOUNCEMENT, statement))) {
      return Finding.fail(
          "trust",
          "server %s signs as key %012x, which no trusted key %s bears out"
              .formatted(server, signer, settings.keys().trust()),
          TomlText.setting("trust", "server.pub")
              + "   # get that file from the server's operator");
    }
    return Finding.ok(
        "trust", "server %s signs with the trusted key %012x".formatted(server, signer));
  }

  /** Whether the station has a key for the restricted channels that it wants. */
  List<Finding> ownKey() {
    KeySettings keys = settings.keys();
    String make =
        "evencast keygen --station   # then set key and trust, and give station.pub to the server's operator";
    try {
      if (keys.loadKey() != null) {
        return List.of();
      }
    } catch (ConfigException e) {
      return List.of(Finding.fail("key", String.valueOf(e.getMessage()), make));
    }
    return offers().stream()
        .filter(offer -> offer.restricted() && isWanted(offer))
        .map(
            offer ->
                settings.subscriptions().names(offer.name())
                    ? Finding.fail(
                        "key", offer.name() + " is restricted, and this station has no key", make)
                    : Finding.ok(
                        "key",
                        offer.name() + " is restricted, and this station is not entitled to it"))
        .distinct()
        .toList();
  }

  private List<Announcement.Channel> offers() {
    return pages.keySet().stream().flatMap(page -> page.channels().stream()).toList();
  }

  private boolean isWanted(Announcement.Channel offer) {
    return settings.subscriptions().announced(offer.name()).isPresent();
  }
}
