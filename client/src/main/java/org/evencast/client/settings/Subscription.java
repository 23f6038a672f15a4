package org.evencast.client.settings;

import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.common.config.Section;
import org.evencast.common.files.Utf8Paths;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.util.Glob;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/**
 * One {@code [[subscribe]]} table.
 *
 * @param channel a name, in which {@code *} stands for any text and {@code ?} for one character
 * @param base the part of the directory that is the same for every channel
 * @param template the part that follows it, with fields in braces; may be empty
 * @param dated the rest, from the first directory with a date field; may be empty
 * @param address the group to join without waiting for an announcement
 * @param deadline a file that takes longer from the server's queue to its place counts as late
 * @param except patterns for the channels that it leaves out
 */
public record Subscription(
    String channel,
    Path base,
    String template,
    String dated,
    @Nullable GroupAddress address,
    @Nullable Duration deadline,
    Handling handling,
    List<String> except,
    Sorting sorting) {
  /** The number that {@code if-exists} puts before a name's extension. */
  private static final Pattern ADDED_NUMBER = Pattern.compile("\\.\\d+(?=(\\.[^./]*)?$)");

  private static final Pattern FIELD = Pattern.compile("\\{([^{}/]*)}");
  private static final List<String> FIELDS = List.of("channel", "server");
  private static final Map<String, DateTimeFormatter> DATES =
      Map.of(
          "year",
          utc("uuuu"),
          "month",
          utc("MM"),
          "day",
          utc("dd"),
          "hour",
          utc("HH"),
          "doy",
          utc("DDD"));

  /** One that leaves no channel out, and sorts nothing. */
  public Subscription(
      String channel,
      Path base,
      String template,
      String dated,
      @Nullable GroupAddress address,
      @Nullable Duration deadline,
      Handling handling) {
    this(channel, base, template, dated, address, deadline, handling, List.of(), Sorting.NONE);
  }

  /** Takes whatever is sent to one group. */
  public static Subscription direct(GroupAddress address, Path directory) {
    return new Subscription(
        "*", directory.toAbsolutePath().normalize(), "", "", address, null, Handling.DEFAULT);
  }

  static Subscription read(Section section) {
    GroupAddress address = section.optional("address", GroupAddress::parse).orElse(null);
    String channel = address == null ? section.string("channel") : section.string("channel", "*");
    if (!StreamId.isValidName(channel)) {
      throw section.error(
          "channel",
          "a channel's name has at most %d bytes, no slash and no leading dot"
              .formatted(StreamId.MAX_NAME));
    }
    String directory = section.string("directory");
    Matcher field = FIELD.matcher(directory);
    int templateStart = directory.length();
    int datedStart = directory.length();
    while (field.find()) {
      int partStart = directory.lastIndexOf('/', field.start()) + 1;
      if (DATES.containsKey(field.group(1))) {
        datedStart = Math.min(datedStart, partStart);
      } else if (!FIELDS.contains(field.group(1))) {
        throw section.error(
            "directory",
            field.group()
                + " is not known: write {channel}, {server}, {year}, {month}, {day}, {doy} or {hour}");
      }
      templateStart = Math.min(templateStart, partStart);
    }
    String base = templateStart == 0 ? "." : directory.substring(0, templateStart);
    return new Subscription(
        channel,
        section.value("directory", unused -> section.resolve(base)),
        directory.substring(templateStart, datedStart).replaceAll("/+$", ""),
        directory.substring(datedStart).replaceAll("/+$", "").replaceAll("/+", "/"),
        address,
        section.has("deadline")
            ? section.duration(
                "deadline", Duration.ZERO, Duration.ofMillis(1), Duration.ofDays(365))
            : null,
        Handling.read(section),
        readExcept(section, channel, address),
        Sorting.read(section));
  }

  private static List<String> readExcept(
      Section section, String channel, @Nullable GroupAddress address) {
    List<String> except = section.strings("except", List.of());
    if (!except.isEmpty() && address != null) {
      throw section.error("except", "a subscription with an address takes whatever is sent there");
    }
    if (!except.isEmpty() && !channel.contains("*") && !channel.contains("?")) {
      throw section.error(
          "except", "this leaves channels out of a pattern; to leave out files, write exclude");
    }
    if (except.stream().anyMatch(pattern -> pattern.equals(channel) || pattern.equals("*"))) {
      throw section.error("except", "this leaves out every channel");
    }
    return except;
  }

  /** Tells it from the station's other subscriptions, also across restarts and reloads. */
  public String key() {
    return address == null ? channel : channel + " on " + address;
  }

  /** Where a stream's files go, or its dated directories. */
  public Path directory(StreamId stream) {
    return below(base, template, stream, Instant.EPOCH);
  }

  /** Where a file goes that was queued at this time, given the stream's directory. */
  public Placement place(Path top, StreamId stream, String name, Instant queued) {
    for (Route route : sorting.routes()) {
      Placement routed = route.place(stream.server(), nameOf(stream), name, queued);
      if (routed != null) {
        return routed;
      }
    }
    return new Placement(top, below(top, dated, stream, queued), null);
  }

  /**
   * The placement behind what the ledger has on record. Its name may have gained a number, and the
   * settings may have changed since, in which case nothing above the directory is taken to be its.
   */
  public Placement placed(StreamId stream, Path directory, String name) {
    Path own = directory(stream);
    for (String sent : List.of(name, ADDED_NUMBER.matcher(name).replaceFirst(""))) {
      Placement now = place(own, stream, sent, Instant.EPOCH);
      if (now.route() != null
          && directory.startsWith(now.top())
          && directory.getNameCount() == now.directory().getNameCount()) {
        return new Placement(now.top(), directory, now.route());
      }
    }
    return new Placement(directory.startsWith(own) ? own : directory, directory, null);
  }

  /** How many of the last directories of a published file's place are dated or numbered. */
  public int datedLevels(StreamId stream, Path directory, String name) {
    Placement placement = placed(stream, directory, name);
    if (placement.route() != null) {
      return placement.route().directory().datedLevels();
    }
    return dated.isEmpty() || placement.top().equals(directory) ? 0 : dated.split("/", -1).length;
  }

  private Path below(Path top, String pattern, StreamId stream, Instant queued) {
    if (pattern.isEmpty()) {
      return top;
    }
    String filled =
        FIELD
            .matcher(pattern)
            .replaceAll(field -> Matcher.quoteReplacement(fill(field.group(1), stream, queued)));
    return Utf8Paths.resolve(top, filled).normalize();
  }

  private String fill(String field, StreamId stream, Instant queued) {
    DateTimeFormatter date = DATES.get(field);
    if (date != null) {
      return date.format(queued);
    }
    return field.equals("server") ? stream.server() : nameOf(stream);
  }

  private static DateTimeFormatter utc(String pattern) {
    return DateTimeFormatter.ofPattern(pattern, Locale.ROOT).withZone(ZoneOffset.UTC);
  }

  /** A stock NORM sender names no channel, so its files go under the subscription's name. */
  public String nameOf(StreamId stream) {
    if (!stream.channel().isEmpty()) {
      return stream.channel();
    }
    return wildcards() == 0 ? channel : "norm";
  }

  public boolean matches(String name) {
    return Glob.matches(channel, name)
        && except.stream().noneMatch(left -> Glob.matches(left, name));
  }

  boolean isPattern() {
    return wildcards() > 0;
  }

  int literals() {
    return channel.length() - wildcards();
  }

  int stars() {
    return (int) channel.chars().filter(c -> c == '*').count();
  }

  private int wildcards() {
    return (int) channel.chars().filter(c -> c == '*' || c == '?').count();
  }
}
