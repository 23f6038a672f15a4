package org.evencast.client.handoff;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.evencast.client.settings.CommandTarget;
import org.evencast.common.metrics.Health;
import org.evencast.common.metrics.Metrics;

/** Shows each target's status in the station's health and metrics. */
final class OutboxMonitor {
  private final Health health;
  private final Metrics metrics;

  /** Both by the target's subject in the health. */
  private final Map<String, Metrics> exported = new HashMap<>();

  private volatile Map<String, TargetStatus> latest = Map.of();

  OutboxMonitor(Health health, Metrics metrics) {
    this.health = health;
    this.metrics = metrics;
  }

  /** Any thread may ask. */
  List<TargetStatus> targets() {
    return List.copyOf(latest.values());
  }

  void show(List<TargetStatus> targets) {
    Map<String, TargetStatus> next = new LinkedHashMap<>();
    targets.forEach(target -> next.put(subjectOf(target), target));
    for (String gone : latest.keySet()) {
      if (!next.containsKey(gone)) {
        health.forget(gone);
        requireNonNull(exported.remove(gone)).withdraw();
      }
    }
    latest = next;
    next.forEach(
        (subject, target) -> {
          health.update(subject, target.problem());
          exported.computeIfAbsent(subject, first -> export(target));
        });
  }

  private Metrics export(TargetStatus target) {
    Metrics group =
        metrics.labelled("subscription", target.subscription(), "target", target.target());
    String subject = subjectOf(target);
    Supplier<TargetStatus> now = () -> latest.getOrDefault(subject, target);
    group.gauge(
        "outbox_waiting_files", "Files that the target has yet to get.", () -> now.get().waiting());
    group.gauge(
        "outbox_oldest_seconds",
        "How long ago the oldest of those was delivered.",
        () -> now.get().oldestSeconds());
    group.gauge(
        "outbox_failed_files",
        "Files that the target gets only if the operator sees to it: they failed, or overflowed.",
        () -> now.get().failed() + now.get().overflowed());
    group.gauge(
        "outbox_target_down",
        "1 during an outage of the target, else 0.",
        () -> now.get().state().equals("down") ? 1 : 0);
    return group;
  }

  private static String subjectOf(TargetStatus target) {
    return target.target().equals(CommandTarget.NAME)
        ? "on-file of " + target.subscription()
        : "forward of " + target.subscription() + " to " + target.target();
  }
}
