package org.evencast.client.handoff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import org.evencast.client.settings.BrokerTarget;
import org.evencast.client.settings.ForwardTemplate;
import org.evencast.common.broker.BrokerAddress;
import org.evencast.wire.Sha256;
import org.junit.jupiter.api.Test;

class FileMessageTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Instant QUEUED = Instant.parse("2025-01-25T23:59:59Z");
  private static final Sha256 HASH = Sha256.of(new byte[32]);

  private static FileMessage message(String channel, String name, String base, Path directory) {
    BrokerTarget target =
        new BrokerTarget(
            new BrokerAddress("broker", 1883, false, null, null, null, null),
            new ForwardTemplate("{channel}/{server}"),
            base == null ? null : new ForwardTemplate(base),
            directory,
            Duration.ZERO);
    return new FileMessage(
        target,
        new OwedFile(
            7,
            1,
            "hub",
            channel,
            name,
            "/data/in/hrit/" + name,
            5,
            QUEUED,
            QUEUED.plusSeconds(2),
            null,
            false,
            null,
            0));
  }

  @Test
  void aWis2MessageLinksToTheFileUnderItsQueueDate() throws IOException {
    FileMessage message = message("a b", "x/é+#?%\".nc", "https://h/{channel}/{day}/", null);

    ObjectNode sent = (ObjectNode) JSON.readTree(message.wis2(HASH, QUEUED.plusSeconds(60)));

    assertThat(UUID.fromString(sent.remove("id").asText()).variant()).isEqualTo(2);
    assertThat(sent)
        .isEqualTo(
            JSON.readTree(
                """
                {"conformsTo": ["http://wis.wmo.int/spec/wnm/1/conf/core"],
                 "type": "Feature", "geometry": null,
                 "properties": {
                   "data_id": "a b/25/x/é+#?%\\".nc", "pubtime": "2025-01-26T00:00:59Z", "datetime": null,
                   "integrity": {"method": "sha256", "value": "AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="}},
                 "links": [{
                   "href": "https://h/a%20b/25/x/%C3%A9%2B%23%3F%25%22.nc", "rel": "canonical",
                   "type": "application/octet-stream", "length": 5}]}
                """));
  }

  @Test
  void aPlainMessageNamesTheFileAndItsPlace() throws IOException {
    ObjectNode sent = (ObjectNode) JSON.readTree(message("c", "a\"b", null, null).plain());

    assertThat(sent.without("id").toString())
        .isEqualTo(
            "{\"server\":\"hub\",\"channel\":\"c\",\"name\":\"a\\\"b\",\"path\":\"/data/in/hrit/a\\\"b\",\"size\":5,\"time\":\"2025-01-26T00:00:01Z\"}");
  }

  @Test
  void aBaseDirectoryLinksToWhereARouteHasPutTheFile() {
    assertThat(message("c", "a", "http://h/", Path.of("/data/in")).link())
        .hasValue("http://h/hrit/a");
    assertThatThrownBy(() -> message("c", "a", "http://h/", Path.of("/data/i")).wis2(HASH, QUEUED))
        .hasMessageContaining("not below base-directory");
  }

  @Test
  void aChannelsNameIsNeverAWildcardOrABrokersOwnTopic() {
    assertThat(message("$SYS+#%é", "a", null, null).topic()).isEqualTo("%24SYS%2B%23%25é/hub");
  }

  @Test
  void refusesAMessageThatWis2WouldNot() {
    FileMessage message = message("é".repeat(32), "a", "http://h/" + "{channel}/".repeat(40), null);

    assertThatThrownBy(() -> message.wis2(HASH, QUEUED)).hasMessageContaining("8192");
  }
}
