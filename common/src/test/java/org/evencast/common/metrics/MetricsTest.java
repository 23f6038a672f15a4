package org.evencast.common.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MetricsTest {
  @Test
  void aNumberOutlivesTheOneThatItReplaces() {
    Metrics metrics = new Metrics("test_");
    Metrics old = metrics.labelled();
    old.gauge("level", "A level.", () -> 1);
    assertThat(metrics.scrape()).contains("test_level 1.0");
    Metrics next = metrics.labelled();
    next.gauge("level", "A level.", () -> 2);
    assertThat(metrics.scrape()).contains("test_level ");

    old.withdraw();
    assertThat(metrics.scrape()).contains("test_level 2.0");
    next.withdraw();
    assertThat(metrics.scrape()).doesNotContain("test_level");
  }
}
