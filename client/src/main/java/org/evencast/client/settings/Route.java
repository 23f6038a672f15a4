package org.evencast.client.settings;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.evencast.client.route.DirectoryTemplate;
import org.evencast.client.route.DirectoryTemplate.Values;
import org.evencast.client.route.NamePattern;
import org.evencast.common.config.Section;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.metrics.ArrivalWatch;
import org.jspecify.annotations.Nullable;

/**
 * One {@code [[subscribe.route]]} table.
 *
 * @param base the part of the directory that has no field. No file of the route lies outside it
 */
public record Route(
    NamePattern match, Path base, DirectoryTemplate directory, @Nullable Duration expectEvery) {

  static Route read(Section section) {
    String pattern = section.string("match");
    NamePattern match = section.value("match", unused -> new NamePattern(pattern));
    String text = section.string("directory");
    DirectoryTemplate directory =
        section.value("directory", unused -> new DirectoryTemplate(text, match));
    Path base = section.value("directory", unused -> section.resolve(directory.base()));
    return new Route(match, base, directory, ArrivalWatch.read(section));
  }

  /** Null unless the name matches, and its fields make names that directories may have. */
  @Nullable Placement place(String server, String channel, String name, Instant queued) {
    Map<String, Object> fields = match.match(name);
    if (fields == null) {
      return null;
    }
    List<String> levels =
        directory.fill(new Values(server, channel, queued, fields), directory.depth());
    if (refusal(levels) != null) {
      return null;
    }
    return new Placement(below(levels.subList(0, directory.streamLevels())), below(levels), this);
  }

  /** Why it does not take a file whose name has these values, or null. */
  @Nullable String refusal(Values values) {
    return refusal(directory.fill(values, directory.depth()));
  }

  private static @Nullable String refusal(List<String> levels) {
    for (String level : levels) {
      String refusal = DirectoryTemplate.refusal(level);
      if (refusal != null) {
        return "no directory may be called \"" + FileNames.printable(level) + "\": " + refusal;
      }
    }
    return null;
  }

  private Path below(List<String> levels) {
    return levels.isEmpty() ? base : Utf8Paths.resolve(base, String.join("/", levels));
  }
}
