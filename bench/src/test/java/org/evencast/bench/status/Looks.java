package org.evencast.bench.status;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.evencast.bench.lab.Browser;

/**
 * Checks that a page fits phones, tablets and a desktop. With {@code -Dscreenshots} it also saves
 * how it looks, in {@code bench/target/pages}.
 */
final class Looks {
  private static final int[][] WINDOWS = {
    {375, 667}, {641, 900}, {768, 1024}, {1024, 768}, {1280, 800}
  };

  private static final String CARDS_THAT_SCROLL =
      """
      [...document.querySelectorAll('.scroll')]
        .filter((frame) => frame.scrollWidth > frame.clientWidth)
        .map((frame) => frame.parentElement.id).join()
      """;

  private Looks() {}

  /** The elements of {@code onFirstScreen} must show without scrolling. */
  static void check(Browser browser, String name, String... onFirstScreen) throws IOException {
    for (int[] window : WINDOWS) {
      int width = window[0];
      browser.emulate(width, window[1], "light");
      browser.evaluate("scrollTo(0, 0)");
      save(browser, name + "-" + width);
      assertThat(browser.evaluate("document.documentElement.scrollWidth").asInt()).isEqualTo(width);
      assertThat(browser.evaluate(CARDS_THAT_SCROLL).asText()).as("at %d px", width).isEmpty();
      for (String selector : onFirstScreen) {
        assertThat(browser.isInView(selector)).as("%s at %d px", selector, width).isTrue();
      }
    }
  }

  static void checkBothSchemes(Browser browser, String name, String... onFirstScreen)
      throws IOException {
    browser.awaitText(".legend", "b/s");
    check(browser, name, onFirstScreen);
    String light = background(browser);
    browser.emulate(1280, 800, "dark");
    save(browser, name + "-dark");
    assertThat(background(browser)).isNotEqualTo(light);
  }

  private static void save(Browser browser, String name) throws IOException {
    if (Boolean.getBoolean("screenshots")) {
      browser.screenshot(Path.of("target/pages", name + ".png"));
    }
  }

  private static String background(Browser browser) {
    return browser.evaluate("getComputedStyle(document.body).backgroundColor").asText();
  }
}
