package org.evencast.client.settings;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.common.broker.BrokerAddress;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.net.Interfaces;
import org.evencast.common.units.Durations;
import org.evencast.common.units.Rate;
import org.evencast.reception.via.Via;
import org.jspecify.annotations.Nullable;

/** What a station's settings amount to, for {@code evencast check}. It changes nothing on disk. */
public final class StationSummary {
  private static final Rate USUAL_RATE = Rate.parse("300 Mb/s");

  private StationSummary() {}

  public static List<String> of(ClientSettings settings) {
    List<String> lines = new ArrayList<>();
    Limits limits = settings.limits();
    String where =
        settings.interfaces().isEmpty() ? "" : " on " + String.join(" and ", settings.interfaces());
    lines.add("Station " + settings.name() + where);
    lines.addAll(Interfaces.warnings(settings.interfaces(), "station"));
    lines.add(
        "  via:       "
            + settings.via().stream().map(Via::toString).collect(Collectors.joining(", ")));
    lines.add("  state:     " + settings.state());
    warnUnlessWritable(settings.state(), lines);
    lines.add("  announce:  " + announce(settings));
    lines.add("  NACKs:     " + nacks(settings));
    lines.add("  catch-up:  " + catchUp(settings));
    lines.add(
        "  limits:    %s of database, %s of staging, %d incomplete files"
            .formatted(limits.database(), limits.staging(), limits.incompleteFiles()));
    lines.add(
        "  memory:    %s of blocks, which is %d ms at %s"
            .formatted(
                limits.memory(),
                (long) (1000.0 * (double) limits.memory().bytes() / USUAL_RATE.bytesPerSecond()),
                USUAL_RATE));
    lines.add("");
    lines.add("Subscriptions, of which the first that matches a channel takes it");
    for (Subscription subscription : settings.subscriptions().all()) {
      lines.add(
          "  %s%s -> %s"
              .formatted(
                  subscription.channel(),
                  subscription.address() == null ? "" : " on " + subscription.address(),
                  Stream.of(
                          subscription.base().toString(),
                          subscription.template(),
                          subscription.dated())
                      .filter(part -> !part.isEmpty())
                      .collect(Collectors.joining("/"))));
      OneCopySettings oneCopy = subscription.handling().oneCopy();
      if (oneCopy != null) {
        lines.add("    " + oneCopy.summary());
      }
      warnUnlessWritable(subscription.base(), lines);
      subscription
          .handling()
          .outbox()
          .forwards()
          .forEach(forward -> describeForward(forward, lines));
      describeSorting(subscription, lines);
    }
    for (SettingsWarnings.Pitfall pitfall : SettingsWarnings.of(settings)) {
      lines.add("  warning: " + pitfall.text());
      lines.add("      fix: " + pitfall.fix());
    }
    return lines;
  }

  private static void describeForward(HandoffTarget forward, List<String> lines) {
    if (!(forward instanceof BrokerTarget target)) {
      lines.add("    uploaded to " + forward.name());
      return;
    }
    ForwardTemplate base = target.baseUrl();
    lines.add(
        "    announced on "
            + target.name()
            + (base == null ? "" : ", as WIS2 messages that link to " + base.text()));
    BrokerAddress broker = target.broker();
    for (Path file : Arrays.asList(broker.ca(), broker.passwordFile())) {
      if (file != null && !Files.isReadable(file)) {
        lines.add("  warning: this user cannot read " + file);
      }
    }
    if (!broker.tls() && (broker.password() != null || broker.passwordFile() != null)) {
      lines.add("  warning: only mqtts:// hides the password on its way to " + broker.host());
    }
  }

  private static void describeSorting(Subscription subscription, List<String> lines) {
    Sorting sorting = subscription.sorting();
    if (!subscription.except().isEmpty()) {
      lines.add("    except " + String.join(", ", subscription.except()));
    }
    if (!sorting.inOrder().isZero()) {
      lines.add(
          "    a file waits up to %s for those queued before it"
              .formatted(Durations.format(sorting.inOrder())));
    }
    if (sorting.mtime() == Sorting.Mtime.ARRIVAL) {
      lines.add("    files get the time of their arrival");
    }
    describeExpected(sorting.expectEvery(), "    ", lines);
    for (Route route : sorting.routes()) {
      String below = route.directory().belowBase();
      lines.add(
          "    route %s -> %s%s"
              .formatted(route.match(), route.base(), below.isEmpty() ? "" : "/" + below));
      describeExpected(route.expectEvery(), "      ", lines);
      warnUnlessWritable(route.base(), lines);
    }
  }

  private static void describeExpected(
      @Nullable Duration every, String indent, List<String> lines) {
    if (every != null) {
      lines.add(indent + "a file is expected every " + Durations.format(every));
    }
  }

  private static String announce(ClientSettings settings) {
    return settings.announce().isEmpty()
        ? "off"
        : settings.announce().stream()
            .map(GroupAddress::toString)
            .collect(Collectors.joining(", "));
  }

  private static String nacks(ClientSettings settings) {
    if (!settings.nack()) {
      return "off: only parity and repeats make up for loss";
    }
    return settings.nackAddress() == null
        ? "to where the server says"
        : "to " + Addresses.format(settings.nackAddress());
  }

  private static String catchUp(ClientSettings settings) {
    if (settings.catchUp() != null) {
      return settings.catchUp().toString();
    }
    return settings.nack() ? "if the server offers it" : "off";
  }

  private static void warnUnlessWritable(Path directory, List<String> lines) {
    Path existing = directory;
    while (!Files.exists(existing) && existing.getParent() != null) {
      existing = existing.getParent();
    }
    if (!Files.isDirectory(existing) || !Files.isWritable(existing)) {
      lines.add("  warning: " + existing + " is not a directory that this user can write to");
    }
  }
}
