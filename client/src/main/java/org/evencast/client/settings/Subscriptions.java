package org.evencast.client.settings;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.evencast.common.config.Section;
import org.evencast.common.net.GroupAddress;
import org.evencast.wire.StreamId;

/** A station's subscriptions, the most specific first. */
public record Subscriptions(List<Subscription> all) {
  /** More literal characters, then fewer stars; the order in the file decides between equals. */
  private static final Comparator<Subscription> SPECIFIC_FIRST =
      Comparator.comparingInt(Subscription::literals)
          .reversed()
          .thenComparingInt(Subscription::stars);

  public Subscriptions {
    all = all.stream().sorted(SPECIFIC_FIRST).toList();
  }

  static Subscriptions read(Section top, boolean announced) {
    List<Subscription> all = new ArrayList<>();
    for (Section section : top.sections("subscribe")) {
      Subscription next = Subscription.read(section);
      if (next.address() == null && !announced) {
        throw top.error(
            "announce", "this key is required, unless every subscription has an address");
      }
      if (all.stream()
          .anyMatch(
              other ->
                  other.channel().equals(next.channel())
                      && Objects.equals(other.address(), next.address()))) {
        throw section.error("channel", "\"" + next.channel() + "\" is subscribed to twice");
      }
      all.add(next);
    }
    return new Subscriptions(all);
  }

  /** The subscription that an announced channel belongs to. */
  public Optional<Subscription> announced(String channel) {
    return all.stream().filter(s -> s.address() == null && s.matches(channel)).findFirst();
  }

  /** The subscription that a stream belongs to, as far as its channel's name tells. */
  public Optional<Subscription> of(StreamId stream) {
    return announced(stream.channel())
        .or(() -> all.stream().filter(s -> s.matches(s.nameOf(stream))).findFirst());
  }

  /** Whether a subscription has this very name, and not just a pattern that matches it. */
  public boolean names(String channel) {
    return all.stream().anyMatch(s -> s.channel().equals(channel));
  }

  /** The subscription that names a group. It takes the group's channel whatever that is called. */
  public Optional<Subscription> direct(GroupAddress group, String channel) {
    List<Subscription> here = all.stream().filter(s -> group.equals(s.address())).toList();
    return here.stream()
        .filter(s -> s.matches(channel))
        .findFirst()
        .or(() -> here.stream().findFirst());
  }

  /** The groups that are joined whether or not they are announced. */
  public List<GroupAddress> directGroups() {
    return all.stream().map(Subscription::address).filter(Objects::nonNull).toList();
  }

  /** The directories below which routes put files. */
  public List<Path> routeBases() {
    return all.stream()
        .flatMap(s -> s.sorting().routes().stream())
        .map(Route::base)
        .distinct()
        .toList();
  }
}
