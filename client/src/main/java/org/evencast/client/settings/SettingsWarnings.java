package org.evencast.client.settings;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.evencast.common.config.TomlText;
import org.evencast.common.net.GroupAddress;

/** Finds settings that are valid, and will not do what their author meant. */
public final class SettingsWarnings {
  /**
   * One of them.
   *
   * @param topic one fixed word
   * @param fix a line of configuration, perhaps with a comment
   */
  public record Pitfall(String topic, String text, String fix) {}

  private SettingsWarnings() {}

  public static List<Pitfall> of(ClientSettings settings) {
    List<Pitfall> found = new ArrayList<>();
    settings.announce().forEach(group -> checkSource("announce", group, found));
    settings.subscriptions().directGroups().forEach(group -> checkSource("address", group, found));
    List<Subscription> all = settings.subscriptions().all();
    for (int i = 0; i < all.size(); i++) {
      checkRoutes(all.get(i), settings.state(), found);
      for (Subscription later : all.subList(i + 1, all.size())) {
        checkOverlap(all.get(i), later, found);
      }
    }
    return found;
  }

  private static void checkSource(String key, GroupAddress group, List<Pitfall> found) {
    if (group.isSourceSpecific() && group.source() == null) {
      found.add(
          new Pitfall(
              "source",
              group + " is a source-specific group, and routers ignore a join that names no source",
              TomlText.setting(key, (group.isIpv6() ? "[SERVER]@" : "SERVER@") + group)
                  + "   # with the server's address"));
    }
  }

  private static void checkRoutes(Subscription subscription, Path state, List<Pitfall> found) {
    List<Route> routes = subscription.sorting().routes();
    for (Route route : routes) {
      if (route.match().takesAll() && routes.indexOf(route) < routes.size() - 1) {
        found.add(
            new Pitfall(
                "route",
                "the route %s takes every file, so those after it get none"
                    .formatted(route.match()),
                "[[subscribe.route]]   # move this one to the end"));
      }
      if (state.startsWith(route.base()) && route.directory().depth() > 0) {
        found.add(
            new Pitfall(
                "route",
                "the route %s lets a file's name choose among the directories in %s, which holds the station's state"
                    .formatted(route.match(), route.base()),
                TomlText.setting("directory", "sorted/" + route.directory().belowBase())));
      }
    }
  }

  /** A channel belongs to one subscription, so the patterns of two do not add up. */
  private static void checkOverlap(Subscription first, Subscription later, List<Pitfall> found) {
    Handling mine = first.handling();
    Handling theirs = later.handling();
    boolean leavesOut =
        !theirs.exclude().containsAll(mine.exclude())
            || (!mine.include().isEmpty() && !mine.include().containsAll(theirs.include()));
    if (leavesOut
        && !theirs.include().isEmpty()
        && Objects.equals(first.address(), later.address())
        && later.matches(first.channel())) {
      found.add(
          new Pitfall(
              "subscription",
              "%1$s takes the channels that %2$s matches too, so files that only the include of %2$s wants are filtered"
                  .formatted(first.channel(), later.channel()),
              "include = [...]   # in the subscription %s: list all that is wanted of its channels"
                  .formatted(first.channel())));
    }
  }
}
