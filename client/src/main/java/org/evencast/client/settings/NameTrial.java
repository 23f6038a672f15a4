package org.evencast.client.settings;

import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.evencast.client.route.DirectoryTemplate.Values;
import org.evencast.client.staging.StagingAreas;
import org.evencast.common.files.FileNames;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/** Says where a file of a given name would go, for {@code evencast check --name}. */
public final class NameTrial {
  private NameTrial() {}

  /**
   * The lines to print.
   *
   * @param channel null to try every subscription
   * @param queued stands for the file's queue time
   */
  public static List<String> of(
      Subscriptions subscriptions, @Nullable String channel, String name, Instant queued) {
    List<String> lines = new ArrayList<>(List.of(FileNames.printable(name)));
    String refusal = StagingAreas.refusal(name);
    if (refusal != null) {
      lines.add("  refused: " + refusal);
      return lines;
    }
    List<Subscription> takers =
        channel == null
            ? subscriptions.all()
            : subscriptions.of(new StreamId("", channel, 0)).stream().toList();
    if (takers.isEmpty()) {
      lines.add("  not received: no subscription takes the channel " + channel);
    }
    for (Subscription subscription : takers) {
      String shown = subscription.isPattern() ? "{channel}" : subscription.channel();
      StreamId stream = new StreamId("{server}", channel == null ? shown : channel, 0);
      lines.add("  subscription " + subscription.key());
      explain(subscription, stream, name, queued).forEach(line -> lines.add("    " + line));
    }
    return lines;
  }

  private static List<String> explain(
      Subscription subscription, StreamId stream, String name, Instant queued) {
    Handling handling = subscription.handling();
    if (!handling.wants(name)) {
      return List.of(
          handling.exclude().stream()
              .filter(pattern -> Handling.matchesAny(List.of(pattern), name))
              .findFirst()
              .map(pattern -> "filtered: exclude has " + pattern)
              .orElse("filtered: no pattern of include matches"));
    }
    List<String> lines = new ArrayList<>();
    Placement placement = subscription.place(subscription.directory(stream), stream, name, queued);
    for (Route route : subscription.sorting().routes()) {
      Map<String, Object> fields = route.match().match(name);
      String label = "route " + route.match() + ": ";
      if (fields == null) {
        lines.add(label + "no match");
      } else if (route.equals(placement.route())) {
        lines.add(label + "matches" + describe(fields));
        break;
      } else {
        Values values = new Values(stream.server(), stream.channel(), queued, fields);
        lines.add(label + "passed over, since " + route.refusal(values));
      }
    }
    lines.add("-> " + FileNames.printable(placement.directory() + "/" + name));
    return lines;
  }

  private static String describe(Map<String, Object> fields) {
    return fields.entrySet().stream()
        .map(field -> ", " + field.getKey() + " = " + FileNames.printable("" + field.getValue()))
        .collect(Collectors.joining());
  }
}
