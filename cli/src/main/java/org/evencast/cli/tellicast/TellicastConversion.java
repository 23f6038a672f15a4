package org.evencast.cli.tellicast;

import static org.evencast.common.config.TomlText.setting;

import java.net.InetAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.evencast.cli.host.KernelFacts;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.files.FileNames;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.units.ByteSize;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/** Writes a client.toml. Only values that it asks for by name are ever copied. */
public final class TellicastConversion {
  private static final GroupAddress USUAL_ANNOUNCE = GroupAddress.parse("239.255.77.1:4700");
  private static final long LEAST_DATABASE = 1_000_000;
  private static final String LOG_ADVICE =
      "the log goes to standard error, for the service manager to keep";

  /** What to do instead, by key or by section. */
  private static final Map<String, String> ADVICE =
      Map.ofEntries(
          Map.entry("user_key", "never copied; a station makes its own key with evencast keygen"),
          Map.entry(
              "user_key_crypt", "never copied; a station makes its own key with evencast keygen"),
          Map.entry("shell", "the status port listens on loopback, and is read-only"),
          Map.entry("watchdog", "the service manager restarts the daemon"),
          Map.entry("logging", LOG_ADVICE),
          Map.entry("log_file", LOG_ADVICE),
          Map.entry("announcement_channel", "announcements are known by their address alone"),
          Map.entry(
              "file_database_directory",
              "the ledger is in the state directory, and outlasts a restart"),
          Map.entry("tmp_directory", "incomplete files wait in the state directory"),
          Map.entry(
              "receive_buffer_size",
              "the station asks for 16 MiB; evencast doctor checks that it can"),
          Map.entry("allow_execute", "nothing that a server sends is ever run"),
          Map.entry("set_systemtime", "the station never sets the clock; use NTP"));

  private final StationFiles files;
  private final List<String> lines = new ArrayList<>();

  private TellicastConversion(StationFiles files) {
    this.files = files;
  }

  /**
   * Returns text that the client's own reader has accepted.
   *
   * @param announce in place of the station's, if not null; likewise {@code interfaceName}
   * @throws ConfigException with the line at fault
   */
  public static String convert(
      Path file, @Nullable GroupAddress announce, @Nullable String interfaceName) {
    TellicastConversion conversion = new TellicastConversion(StationFiles.read(file));
    conversion.writeStation(announce, interfaceName);
    conversion.writeSubscriptions();
    conversion.writeLimits();
    conversion.writeLeftOut();
    String toml = String.join("\n", conversion.lines) + "\n";
    ClientSettings.read(ConfigFile.parse(toml, Path.of("the converted client.toml")));
    return toml;
  }

  private void writeStation(@Nullable GroupAddress announce, @Nullable String interfaceName) {
    comment(
        "Imported from TelliCast. This station receives from an Evencast server, not from a TelliCast one.");
    comment(
        "Relative paths start at this file, so save it in the directory that TelliCast ran in.");
    lines.add("");
    lines.add(setting("state", "evencast-state/" + files.service()));
    files.main().take("recipient", "user_name").ifPresent(this::writeName);
    GroupAddress group = writeAnnounce(announce);
    writeInterface(interfaceName, group);
    files.main().take("shell", "port").ifPresent(this::writeHttp);
    comment("nack = false   # for a station without a return path, such as a dish");
  }

  private void writeName(Ini.Setting name) {
    if (StreamId.isValidName(name.value())) {
      lines.add(setting("name", name.value()));
    } else {
      check("user_name cannot be a station's name, so the host's name is used");
    }
  }

  private GroupAddress writeAnnounce(@Nullable GroupAddress chosen) {
    Optional<Ini.Setting> old = files.main().take("announcement_channel", "address");
    GroupAddress group =
        chosen != null
            ? chosen
            : old.map(address -> address.parse(GroupAddress::parse)).orElse(USUAL_ANNOUNCE);
    if (chosen == null) {
      check(
          (old.isPresent()
                  ? "this was TelliCast's group"
                  : "no group was given, so this is a guess")
              + "; it must be the Evencast server's announce");
    }
    lines.add(setting("announce", group.toString()));
    return group;
  }

  private void writeInterface(@Nullable String chosen, GroupAddress group) {
    Optional<Ini.Setting> old = files.main().take("parameters", "interface_address");
    String name = chosen;
    if (name == null) {
      name =
          old.map(address -> address.parse(Addresses::parseHost))
              .filter(address -> !address.isAnyLocalAddress())
              .map(Addresses::format)
              .orElse(null);
    }
    if (name == null) {
      InetAddress destination = group.group().getAddress();
      Optional<String> routed = KernelFacts.routeTo(destination);
      check(
          "TelliCast was given no interface; "
              + (routed.isPresent()
                  ? "this host routes the group through this one"
                  : "this is a guess"));
      name = routed.orElse("eth0");
    }
    lines.add(setting("interface", name));
  }

  private void writeHttp(Ini.Setting port) {
    if (!port.value().matches("\\d{1,5}") || Integer.parseInt(port.value()) > 0xffff) {
      throw port.error("this is not a port from 0 to 65535");
    }
    int number = Integer.parseInt(port.value());
    lines.add(setting("http", number == 0 ? "off" : "127.0.0.1:" + number));
  }

  private void writeSubscriptions() {
    record Taken(int line, String directory) {}
    Map<String, Taken> taken = new HashMap<>();
    Optional<Ini.Setting> usual = files.channelDefault("target_directory");
    for (Ini.Section section : files.channelSections()) {
      if (section.is("channel") && section.settings().isEmpty()) {
        continue; // All below the header is commented out.
      }
      String channel = channelName(section);
      Optional<Ini.Setting> target = section.take("target_directory").or(() -> usual);
      String directory = target.map(TellicastConversion::directory).orElse("incoming/{channel}");
      Taken earlier = taken.putIfAbsent(channel, new Taken(section.line(), directory));
      if (earlier == null) {
        writeSubscription(channel, directory, target);
      } else if (!earlier.directory().equals(directory)) {
        throw new ConfigException(
            section.file(),
            section.line(),
            "channel %s has another directory at line %d; remove one of the two"
                .formatted(channel, earlier.line()));
      }
    }
    if (taken.isEmpty()) {
      throw new ConfigException(
          files.channels().file(), 0, "there is no channel in it that is not commented out");
    }
  }

  private static String channelName(Ini.Section section) {
    String name =
        section.is("channel")
            ? section.take("name").map(Ini.Setting::value).orElse("")
            : section.name();
    if (!StreamId.isValidName(name)) {
      throw new ConfigException(
          section.file(),
          section.line(),
          "a channel needs a name of at most %d bytes, without a slash or a leading dot"
              .formatted(StreamId.MAX_NAME));
    }
    return name;
  }

  private void writeSubscription(String channel, String directory, Optional<Ini.Setting> target) {
    lines.add("");
    lines.add("[[subscribe]]");
    lines.add(setting("channel", channel));
    if (target.isEmpty()) {
      check("this channel had no target_directory");
    } else if (target.get().value().matches("([A-Za-z]:|\\\\\\\\).*")) {
      check("this was on a Windows drive or share: " + target.get().value());
    } else if (target.get().value().startsWith("\\")) {
      check("this was a Windows path with no drive: " + target.get().value());
    } else if (target.get().hasComment()) {
      check("what followed this directory after # or ; was taken for a comment");
    }
    lines.add(setting("directory", directory));
  }

  /** A drive or a share becomes a directory beside the file, so that two never merge. */
  private static String directory(Ini.Setting target) {
    if (target.value().chars().anyMatch(Character::isISOControl)) {
      throw target.error("this holds a tab or another control character");
    }
    if (target.value().matches(".*\\{.*}.*")) {
      throw target.error("Evencast reads braces as a field; rename the directory");
    }
    return target
        .value()
        .replaceFirst("^([A-Za-z]):", "$1/")
        .replaceFirst("^\\\\\\\\", "")
        .replaceAll("[\\\\/]+", "/")
        .replaceFirst("(?<=.)/$", "");
  }

  private void writeLimits() {
    files
        .main()
        .take("parameters", "file_database_size")
        .ifPresent(
            size -> {
              long bytes = Math.max(LEAST_DATABASE, size.parse(ByteSize::parse).bytes());
              lines.add("");
              lines.add("[limits]");
              lines.add(
                  setting(
                      "database",
                      bytes % 1_000_000 == 0 ? bytes / 1_000_000 + " MB" : bytes + " B"));
            });
  }

  private void writeLeftOut() {
    Set<String> leftOut = new LinkedHashSet<>();
    for (Ini.Section section :
        Stream.concat(files.main().sections().stream(), files.channels().sections().stream())
            .toList()) {
      boolean namesChannel =
          section.file().equals(files.channels().file()) && !section.is("channel_defaults");
      String kind = section.name().toLowerCase(Locale.ROOT);
      for (Ini.Setting unused : section.settings()) {
        if (!unused.used && !section.is("config_version")) {
          String advice = ADVICE.getOrDefault(unused.key, ADVICE.get(kind));
          leftOut.add(
              "  [%s] %s%s"
                  .formatted(
                      namesChannel ? "channel" : kind,
                      unused.key,
                      advice == null ? "" : ": " + advice));
        }
      }
    }
    if (!leftOut.isEmpty()) {
      lines.add("");
      comment("These have no counterpart, and were left out:");
      leftOut.forEach(this::comment);
    }
  }

  private void check(String doubt) {
    comment("CHECK: " + doubt);
  }

  private void comment(String text) {
    lines.add("# " + FileNames.printable(text));
  }
}
