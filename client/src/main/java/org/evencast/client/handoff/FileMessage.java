package org.evencast.client.handoff;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.evencast.client.ledger.PathText;
import org.evencast.client.settings.BrokerTarget;
import org.evencast.client.settings.ForwardTemplate;
import org.evencast.wire.Sha256;

/** The MQTT message that announces one file. */
record FileMessage(BrokerTarget target, OwedFile file) {
  private static final String WIS2_CORE = "http://wis.wmo.int/spec/wnm/1/conf/core";
  private static final int MOST_WIS2_BYTES = 8192;

  /** RFC 3986's unreserved characters, and the slash between a name's parts. */
  private static final Pattern NOT_IN_URL = Pattern.compile("[^A-Za-z0-9._~/-]");

  /** Wildcards, the mark of a broker's own topics, and what MQTT 5 bars in section 1.5.4. */
  private static final Pattern NOT_IN_TOPIC =
      Pattern.compile("[+#$%\\p{Cc}\\p{IsNoncharacter_Code_Point}]");

  String topic() {
    return file.fill(target.topic(), name -> percentEncode(name, NOT_IN_TOPIC));
  }

  /** For a target with no base URL. */
  byte[] plain() {
    ObjectNode message =
        JsonNodeFactory.instance
            .objectNode()
            .put("id", id())
            .put("server", file.server())
            .put("channel", file.channel())
            .put("name", file.name())
            .put("path", file.path())
            .put("size", file.size())
            .put("time", file.delivered().toString());
    if (file.sha256() != null) {
      message.put("sha256", file.sha256());
    }
    return message.toString().getBytes(UTF_8);
  }

  /** A WIS2 Notification Message. A station knows neither the place nor the time of the data. */
  byte[] wis2(Sha256 sha256, Instant now) throws IOException {
    String link = link().orElseThrow(() -> new IOException("it is not below base-directory"));
    ObjectNode message = JsonNodeFactory.instance.objectNode().put("id", id());
    message.putArray("conformsTo").add(WIS2_CORE);
    message.put("type", "Feature").putNull("geometry");
    message
        .putObject("properties")
        .put("data_id", URI.create(link).getPath().substring(1))
        .put("pubtime", now.truncatedTo(ChronoUnit.MILLIS).toString())
        .putNull("datetime")
        .putObject("integrity")
        .put("method", "sha256")
        .put("value", Base64.getEncoder().encodeToString(sha256.bytes()));
    message
        .putArray("links")
        .addObject()
        .put("href", link)
        .put("rel", file.replaces() ? "update" : "canonical")
        .put("type", "application/octet-stream")
        .put("length", file.size());
    byte[] bytes = message.toString().getBytes(UTF_8);
    if (bytes.length > MOST_WIS2_BYTES) {
      throw new IOException(
          "its message would be longer than WIS2's " + MOST_WIS2_BYTES + " bytes");
    }
    return bytes;
  }

  /** Empty without a base URL, or if that does not serve the file. */
  Optional<String> link() {
    ForwardTemplate base = target.baseUrl();
    Path directory = target.baseDirectory();
    String top = directory == null ? "" : PathText.of(directory).replaceFirst("/*$", "/");
    if (base == null || !file.path().startsWith(top)) {
      return Optional.empty();
    }
    UnaryOperator<String> escape = text -> percentEncode(text, NOT_IN_URL);
    String tail = directory == null ? file.name() : file.path().substring(top.length());
    return Optional.of(file.fill(base, escape) + escape.apply(tail));
  }

  /** The same for each try, so that subscribers can drop a message that comes twice. */
  private String id() {
    String delivery =
        String.join(
            "\n", target.name(), file.path(), file.id() + " " + file.delivered().toEpochMilli());
    return UUID.nameUUIDFromBytes(delivery.getBytes(UTF_8)).toString();
  }

  private static String percentEncode(String text, Pattern unsafe) {
    HexFormat hex = HexFormat.of().withUpperCase().withPrefix("%");
    return unsafe.matcher(text).replaceAll(found -> hex.formatHex(found.group().getBytes(UTF_8)));
  }
}
