package org.evencast.common.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A daemon's numbers, for Prometheus. Micrometer is not loaded until the first scrape, so start-up
 * pays nothing for it. Suppliers are called on the scraping thread.
 */
public final class Metrics {
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private final String prefix;
  private final String[] labels;
  private final Export export;
  private final List<Binding> own = new CopyOnWriteArrayList<>();

  private interface Binding {
    Meter register(PrometheusMeterRegistry into);
  }

  /** Puts a prefix such as "evencast_server_" before every name. */
  public Metrics(String prefix) {
    this(prefix, new String[0], new Export());
  }

  private Metrics(String prefix, String[] labels, Export export) {
    this.prefix = prefix;
    this.labels = labels;
    this.export = export;
  }

  /** A group of numbers in the same export, with these pairs of a label's name and value. */
  public Metrics labelled(String... pairs) {
    return new Metrics(prefix, pairs, export);
  }

  /** Exports a number that only rises, as prefix + name + "_total". */
  public void counter(String name, String help, LongSupplier value) {
    add(
        into ->
            FunctionCounter.builder(prefix + name, value, unused -> (double) value.getAsLong())
                .description(help)
                .tags(labels)
                .register(into));
  }

  /** Exports each counter of a catalogue under its lower-cased name. */
  public <E extends Enum<E> & CounterKind> void bind(Counters<E> counters) {
    for (E kind : counters.snapshot().keySet()) {
      counter(kind.name().toLowerCase(Locale.ROOT), kind.help(), () -> counters.get(kind));
    }
  }

  public void gauge(String name, String help, Supplier<Number> value) {
    add(into -> Gauge.builder(prefix + name, value).description(help).tags(labels).register(into));
  }

  /** Ends the export of this group's numbers. */
  public void withdraw() {
    own.forEach(export.wanted::remove);
  }

  /** The numbers of every group, in Prometheus's text format. */
  public String scrape() {
    return export.scrape();
  }

  private void add(Binding binding) {
    own.add(binding);
    export.wanted.add(binding);
  }

  private static final class Export {
    final Set<Binding> wanted = ConcurrentHashMap.newKeySet();
    private final Map<Binding, Meter> registered = new HashMap<>();
    private @Nullable PrometheusMeterRegistry registry;

    synchronized String scrape() {
      if (registry == null) {
        registry = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
        new JvmMemoryMetrics().bindTo(registry);
        new FileDescriptorMetrics().bindTo(registry);
      }
      PrometheusMeterRegistry into = registry;
      Set<Binding> current = new HashSet<>(wanted);
      // Bindings of one name and tags share a meter. When one goes, the others register afresh.
      Set<Meter> gone =
          registered.entrySet().stream()
              .filter(entry -> !current.contains(entry.getKey()))
              .map(Map.Entry::getValue)
              .collect(Collectors.toSet());
      gone.forEach(into::remove);
      registered.values().removeIf(gone::contains);
      current.forEach(binding -> registered.computeIfAbsent(binding, b -> b.register(into)));
      return into.scrape();
    }
  }
}
