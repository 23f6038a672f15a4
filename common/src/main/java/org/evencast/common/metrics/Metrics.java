package org.evencast.common.metrics;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.binder.jvm.JvmMemoryMetrics;
import io.micrometer.core.instrument.binder.system.FileDescriptorMetrics;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A daemon's numbers, for Prometheus. Micrometer is not loaded until the first scrape, so start-up
 * pays nothing for it. Suppliers are called on the scraping thread. Tags are pairs of name and
 * value.
 */
public final class Metrics {
  public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

  private final String prefix;
  private final Set<Binding> wanted = ConcurrentHashMap.newKeySet();
  private final Map<Binding, Meter> registered = new HashMap<>();
  private @Nullable PrometheusMeterRegistry registry;

  /** Exported numbers, until it is closed. */
  public interface Registration extends AutoCloseable {
    @Override
    void close();
  }

  /** Puts a prefix such as "evencast_server_" before every name. */
  public Metrics(String prefix) {
    this.prefix = prefix;
  }

  /** Exports a number that only rises, as prefix + name + "_total". */
  public Registration counter(String name, String help, LongSupplier value, String... tags) {
    return new Binding(
        into ->
            FunctionCounter.builder(prefix + name, value, unused -> (double) value.getAsLong())
                .description(help)
                .tags(tags)
                .register(into));
  }

  /** Exports each counter of a catalogue under its lower-cased name. */
  public <E extends Enum<E> & CounterKind> Registration bind(Counters<E> counters, String... tags) {
    List<Registration> each = new ArrayList<>();
    for (E kind : counters.kinds()) {
      each.add(
          counter(
              kind.name().toLowerCase(Locale.ROOT), kind.help(), () -> counters.get(kind), tags));
    }
    return () -> each.forEach(Registration::close);
  }

  public Registration gauge(String name, String help, DoubleSupplier value, String... tags) {
    return new Binding(
        into ->
            Gauge.builder(prefix + name, value::getAsDouble)
                .description(help)
                .tags(tags)
                .register(into));
  }

  /** Every number, in Prometheus's text format. */
  public synchronized String scrape() {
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
    current.forEach(binding -> registered.computeIfAbsent(binding, b -> b.register.apply(into)));
    return into.scrape();
  }

  private final class Binding implements Registration {
    private final Function<PrometheusMeterRegistry, Meter> register;

    Binding(Function<PrometheusMeterRegistry, Meter> register) {
      this.register = register;
      wanted.add(this);
    }

    @Override
    public void close() {
      wanted.remove(this);
    }
  }
}
