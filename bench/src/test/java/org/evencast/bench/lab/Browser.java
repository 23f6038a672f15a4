package org.evencast.bench.lab;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.security.auth.module.UnixSystem;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Headless Chromium on a lab host, driven by the DevTools protocol over its pipes. */
public final class Browser implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Lab lab;
  private final Process process;
  private final InputStream replies;
  private final List<String> complaints = new ArrayList<>();
  private String session;
  private int calls;

  public Browser(Host host) throws IOException {
    lab = host.lab();
    String command =
        "exec chromium --headless --disable-gpu --disable-quic --no-first-run --no-proxy-server"
            + " --disable-background-networking --disable-component-update --disable-sync"
            + " --hide-scrollbars --user-data-dir=chromium --remote-debugging-pipe"
            + (new UnixSystem().getUid() == 0 ? " --no-sandbox" : "")
            + " 3<&0 4>&1 </dev/null >chromium.log 2>&1";
    process =
        new ProcessBuilder("ip", "netns", "exec", host.namespace(), "sh", "-c", command)
            .directory(host.directory().toFile())
            .start();
    replies = new BufferedInputStream(process.getInputStream());
    String target =
        call("Target.createTarget", Map.of("url", "about:blank")).get("targetId").asText();
    session =
        call("Target.attachToTarget", Map.of("targetId", target, "flatten", true))
            .get("sessionId")
            .asText();
    call("Runtime.enable", Map.of());
    call("Log.enable", Map.of());
  }

  public void open(String url) {
    evaluate("window.isLeaving = true");
    call("Page.navigate", Map.of("url", url));
    lab.await(url, () -> evaluate("!window.isLeaving").asBoolean());
  }

  /** Sets the window's size, and the colour scheme to "light" or "dark". */
  public void emulate(int width, int height, String scheme) {
    call(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
    call(
        "Emulation.setEmulatedMedia",
        Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
  }

  /** The value of a JavaScript expression, or of the promise that it gives. */
  public JsonNode evaluate(String expression) {
    JsonNode reply =
        call(
            "Runtime.evaluate",
            Map.of("expression", expression, "returnByValue", true, "awaitPromise", true));
    if (reply.has("exceptionDetails")) {
      throw new LabException(expression + ": " + reply.get("exceptionDetails"));
    }
    return reply.at("/result/value");
  }

  /** The text that the first matching element shows; empty if there is none. */
  public String text(String selector) {
    return evaluate("document.querySelector(`" + selector + "`)?.innerText ?? ''").asText();
  }

  public void awaitText(String selector, String wanted) {
    try {
      lab.await("\"" + wanted + "\" in " + selector, () -> text(selector).contains(wanted));
    } catch (LabException e) {
      String shown =
          "%s shows:%n%s%n%s".formatted(evaluate("location.href"), text("body"), complaints);
      e.addSuppressed(new LabException(shown));
      throw e;
    }
  }

  public void focus(String selector) {
    evaluate("document.querySelector(`" + selector + "`).focus()");
  }

  /** Gives the element the focus, and presses Enter. */
  public void press(String selector) {
    focus(selector);
    call(
        "Input.dispatchKeyEvent",
        Map.of("type", "keyDown", "key", "Enter", "windowsVirtualKeyCode", 13, "text", "\r"));
  }

  /** Selects the element's text, as dragging over it does. */
  public void select(String selector) {
    evaluate("getSelection().selectAllChildren(document.querySelector(`" + selector + "`))");
  }

  /** Whether the element's top edge is in the window. */
  public boolean isInView(String selector) {
    return evaluate(
            "(({top}) => top >= 0 && top < innerHeight - 10)(document.querySelector(`"
                + selector
                + "`).getBoundingClientRect())")
        .asBoolean();
  }

  /** Types over what a field holds. */
  public void type(String selector, String text) {
    evaluate(
        "{ const field = document.querySelector(`"
            + selector
            + "`); field.focus(); field.select(); }");
    call("Input.insertText", Map.of("text", text));
  }

  /** Saves the whole page as a PNG. */
  public void screenshot(Path file) throws IOException {
    JsonNode clip =
        evaluate(
            "({x: 0, y: 0, width: innerWidth, height: document.documentElement.scrollHeight, scale: 1})");
    JsonNode picture =
        call("Page.captureScreenshot", Map.of("clip", clip, "captureBeyondViewport", true));
    Files.createDirectories(file.getParent());
    Files.write(file, picture.get("data").binaryValue());
  }

  /** Uncaught exceptions, failed requests and breaches of the content policy, so far. */
  public List<String> complaints() {
    return List.copyOf(complaints);
  }

  @Override
  public void close() {
    process.destroy();
  }

  private JsonNode call(String method, Map<String, ?> parameters) {
    Map<String, Object> request =
        new HashMap<>(Map.of("id", ++calls, "method", method, "params", parameters));
    if (session != null) {
      request.put("sessionId", session);
    }
    try {
      process.getOutputStream().write((JSON.writeValueAsString(request) + '\0').getBytes(UTF_8));
      process.getOutputStream().flush();
      JsonNode message = read();
      for (; message.path("id").asInt() != calls; message = read()) {
        if (message.at("/params/entry/level").asText().equals("error")
            || message.path("method").asText().equals("Runtime.exceptionThrown")) {
          complaints.add(message.get("params").toString());
        }
      }
      if (message.has("error")) {
        throw new LabException(method + ": " + message.get("error"));
      }
      return message.get("result");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private JsonNode read() throws IOException {
    ByteArrayOutputStream message = new ByteArrayOutputStream();
    for (int next = replies.read(); next != 0; next = replies.read()) {
      if (next < 0) {
        throw new EOFException("Chromium has ended");
      }
      message.write(next);
    }
    return JSON.readTree(message.toByteArray());
  }
}
