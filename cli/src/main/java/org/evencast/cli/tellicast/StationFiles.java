package org.evencast.cli.tellicast;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.evencast.common.config.ConfigException;

/**
 * The pair of files that one TelliCast service has.
 *
 * @param main without sections if only a channels file was given
 */
record StationFiles(Ini main, Ini channels) {
  private static final Set<String> MAIN_SECTIONS =
      Set.of(
          "recipient",
          "shell",
          "watchdog",
          "logging",
          "locations",
          "announcement_channel",
          "parameters");

  /** Takes either of the two. The main file leads to the other. */
  static StationFiles read(Path file) {
    Ini given = Ini.read(file);
    if (given.sections().stream()
        .noneMatch(section -> MAIN_SECTIONS.stream().anyMatch(section::is))) {
      return new StationFiles(new Ini(file, List.of()), given);
    }
    Optional<Ini.Setting> named = given.take("locations", "channels_file");
    Stream<String> names =
        named.isPresent()
            ? Stream.of(named.get().value().replace('\\', '/'))
            : Stream.of(
                stem(file) + "-channels.ini", "cast-client-channels.ini", "recv-channels.ini");
    Optional<Path> found = names.flatMap(name -> find(file, name).stream()).findFirst();
    if (found.isPresent()) {
      return new StationFiles(given, Ini.read(found.get()));
    }
    throw named.isPresent()
        ? named.get().error("cannot find " + named.get().value() + "; copy it next to this file")
        : new ConfigException(
            file, 0, "cannot find the channels file; name it with channels_file= in [locations]");
  }

  /** The name of the file that was given, less its ending. It tells a host's services apart. */
  String service() {
    return stem(main.file());
  }

  /** In 2.14 each is called {@code [channel]}; before, each bore its channel's name. */
  List<Ini.Section> channelSections() {
    return channels.sections().stream()
        .filter(section -> !section.is("config_version") && !section.is("channel_defaults"))
        .toList();
  }

  /** A setting that holds for every channel that lacks its own. */
  Optional<Ini.Setting> channelDefault(String key) {
    return channels.take("channel_defaults", key).or(() -> main.take("channel_defaults", key));
  }

  private static String stem(Path file) {
    return String.valueOf(file.getFileName()).replaceFirst("(?i)\\.ini$", "");
  }

  /** Where the name leads; or, for a pair that was copied from Windows, next to the main file. */
  private static Optional<Path> find(Path main, String name) {
    Path exact = main.resolveSibling(name);
    if (Files.isRegularFile(exact)) {
      return Optional.of(exact);
    }
    String last = name.substring(name.lastIndexOf('/') + 1);
    return Stream.of(exact, main)
        .flatMap(beside -> list(beside.toAbsolutePath().resolveSibling(".")).stream())
        .filter(
            path ->
                String.valueOf(path.getFileName()).equalsIgnoreCase(last)
                    && Files.isRegularFile(path))
        .map(Path::normalize)
        .findFirst();
  }

  private static List<Path> list(Path directory) {
    try (Stream<Path> entries = Files.list(directory)) {
      return entries.sorted().toList();
    } catch (IOException absent) {
      return List.of();
    }
  }
}
