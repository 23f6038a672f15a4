package org.evencast.server.catchup;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.evencast.common.http.HttpReply;
import org.evencast.server.queue.ObjectRow;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Position;
import org.evencast.wire.StreamId;

/** A page of the catch-up service that has a line of JSON for each channel or file. */
final class JsonListing {
  private final StringBuilder lines = new StringBuilder();

  void addChannel(StreamId stream, String filesPath) {
    add(
        JsonNodeFactory.instance
            .objectNode()
            .put("server", stream.server())
            .put("channel", stream.channel())
            .put("files", filesPath));
  }

  /**
   * Each file is {@code size} bytes at {@code offset} of its object, so a range fetches it alone. A
   * compressed object must be fetched whole and expanded first.
   */
  void addFiles(ObjectRow row) {
    Position at = row.bound().position();
    byte[] index = row.object().index();
    long offset = index == null ? 0 : index.length;
    long file = at.file();
    for (BundleIndex.Entry entry : row.object().entries()) {
      ObjectNode line = JsonNodeFactory.instance.objectNode();
      line.put("object", at.object())
          .put("file", file++)
          .put("name", entry.name())
          .put("size", entry.size());
      line.put("offset", offset).put("expired", entry.expired());
      line.put("queued", Instant.EPOCH.plus(row.queuedUs(entry), ChronoUnit.MICROS).toString());
      if (index == null) {
        line.put("sha256", row.object().hash().hex());
      }
      if (row.object().isCompressed()) {
        line.put("compressed", true);
      }
      add(line);
      offset += entry.bodyBytes();
    }
  }

  HttpReply reply() {
    return HttpReply.of(
        200, "application/x-ndjson", HttpReply.NO_STORE, lines.toString().getBytes(UTF_8));
  }

  private void add(ObjectNode line) {
    lines.append(line).append('\n');
  }
}
