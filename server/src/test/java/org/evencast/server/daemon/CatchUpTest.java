package org.evencast.server.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.evencast.common.net.Addresses;
import org.evencast.wire.Description;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireWriter;
import org.junit.jupiter.api.Test;

class CatchUpTest extends Site {
  static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final String LISTEN = "catch-up = '127.0.0.1:0'\n";

  @Test
  void servesObjectsRangesAndDescriptionsForCaches() throws Exception {
    offer("large", 300_000);
    start(LISTEN, "");
    assertEachArrivesOnce();
    assertThat(tap.status.catchUpUrl())
        .isEqualTo("http://" + Addresses.format(server.catchUpAddress().orElseThrow()));
    byte[] content = offered.get("large").array();

    HttpResponse<byte[]> whole = get("objects/0");
    assertThat(whole.body()).isEqualTo(content);
    assertThat(header(whole, "Cache-Control")).contains("immutable");
    String tag = header(whole, "ETag");
    assertThat(get("objects/0", "If-None-Match", tag).statusCode()).isEqualTo(304);
    HttpResponse<byte[]> part = get("objects/0", "Range", "bytes=1000-199999", "If-Range", tag);
    assertThat(part.statusCode()).isEqualTo(206);
    assertThat(header(part, "Content-Range")).isEqualTo("bytes 1000-199999/300000");
    assertThat(part.body()).isEqualTo(Arrays.copyOfRange(content, 1000, 200_000));
    assertThat(get("objects/0", "Range", "bytes=-10").body())
        .isEqualTo(Arrays.copyOfRange(content, 299_990, 300_000));
    assertThat(get("objects/0", "Range", "bytes=299999-").body()).containsExactly(content[299_999]);
    assertThat(get("objects/0", "Range", "bytes=300000-").statusCode()).isEqualTo(416);
    assertThat(get("objects/0", "Range", "bytes=0-1,5-6").body()).hasSize(300_000);
    assertThat(get("objects/0", "Range", "bytes=0-1", "If-Range", "\"other\"").body())
        .hasSize(300_000);

    byte[] info = get("objects/0/info").body();
    assertThat(Description.decode(info)).isEqualTo(tap.descriptions().get(0));
    assertThat(header(get("infos/0-0"), "Cache-Control")).contains("immutable");
    HttpResponse<byte[]> some = get("infos/0-255");
    assertThat(some.body()).isEqualTo(new WireWriter().counted(info).toBytes());
    assertThat(header(some, "Cache-Control")).isEqualTo("no-store");
    assertThat(get("infos/0-256").statusCode()).isEqualTo(400);

    for (String absent :
        List.of(
            "objects/1",
            "infos/1-5",
            "objects/-1",
            "objects/99999999999999999999",
            "objects/0/../../../../server.db",
            "objects/%2e%2e/epoch",
            "../1/objects/0")) {
      HttpResponse<byte[]> reply = get(absent);
      assertThat(reply.statusCode()).as(absent).isEqualTo(404);
      assertThat(header(reply, "Cache-Control")).isEqualTo("no-store");
    }
  }

  @Test
  void listsFilesInPagesWithWhereEachLies() throws Exception {
    offer("say \"a\" ", 2500, 10);
    start(LISTEN, "");
    assertEachArrivesOnce();
    List<JsonNode> lines = new ArrayList<>();
    int pages = 0;
    for (String next = "files"; !next.isEmpty(); pages++) {
      HttpResponse<byte[]> page = get(next);
      lines.addAll(
          new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(page.body()).readAll());
      next = header(page, "Link").replaceFirst("<(.*)>.*", "$1");
    }
    assertThat(pages).isGreaterThan(1);
    assertThat(lines.stream().map(line -> line.get("name").asText()).sorted())
        .containsExactlyElementsOf(offered.keySet().stream().sorted().toList());
    JsonNode line = lines.get(1234);
    long offset = line.get("offset").asLong();
    assertThat(
            get("objects/" + line.get("object"), "Range", "bytes=" + offset + "-" + (offset + 9))
                .body())
        .isEqualTo(offered.get(line.get("name").asText()).array());
  }

  @Test
  void saysGoneOnceRetentionHasPassed() throws Exception {
    offer("f", 100);
    start(LISTEN + "catch-up-url = 'http://cache.example.org/'", "retain = '0 s'");
    until(() -> tap.status != null && tap.status.retained().object() == 1);
    assertThat(tap.status.catchUpUrl()).isEqualTo("http://cache.example.org");
    for (String gone : List.of("objects/0", "objects/0/info", "infos/0-0")) {
      assertThat(get(gone).statusCode()).as(gone).isEqualTo(410);
    }
    assertThat(get("files").body()).isEmpty();
  }

  @Test
  void turnsAwayConnectionsPastItsLimitWhileTheRateHoldsTheOthers() throws Exception {
    offer("large", 2_000_000);
    start(LISTEN + "catch-up-connections = 1\ncatch-up-rate = '64 kb/s'", "");
    until(() -> view().queue().next().object() == 1);
    InetSocketAddress at = server.catchUpAddress().orElseThrow();
    try (Socket slow = new Socket(at.getAddress(), at.getPort())) {
      slow.getOutputStream()
          .write(("GET " + uri("objects/0").getPath() + " HTTP/1.1\r\n\r\n").getBytes(UTF_8));
      assertThat(new String(slow.getInputStream().readNBytes(12), UTF_8)).isEqualTo("HTTP/1.1 200");
      HttpResponse<byte[]> refused = get("objects/0/info");
      assertThat(refused.statusCode()).isEqualTo(503);
      assertThat(header(refused, "Retry-After")).isNotEmpty();
      // The whole takes four minutes at this rate.
      assertThat(slow.getInputStream().available()).isLessThan(500_000);
    }
    until(() -> get("objects/0/info").statusCode() == 200);
  }

  private URI uri(String path) {
    StreamId stream = view().stream();
    return URI.create(
        "http://%s/v1/%016x/%d/%s"
            .formatted(
                Addresses.format(server.catchUpAddress().orElseThrow()),
                stream.channelId(),
                stream.epoch(),
                path));
  }

  private HttpResponse<byte[]> get(String path, String... headers) throws Exception {
    HttpRequest.Builder request = HttpRequest.newBuilder(uri(path));
    return HTTP.send(
        (headers.length == 0 ? request : request.headers(headers)).build(),
        HttpResponse.BodyHandlers.ofByteArray());
  }

  private static String header(HttpResponse<?> response, String name) {
    return response.headers().firstValue(name).orElse("");
  }
}
