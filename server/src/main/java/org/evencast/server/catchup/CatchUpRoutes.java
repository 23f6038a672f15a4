package org.evencast.server.catchup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.common.files.Errno;
import org.evencast.common.http.HttpCall;
import org.evencast.common.http.HttpHandler;
import org.evencast.common.http.HttpReply;
import org.evencast.common.keys.SharedKey;
import org.evencast.common.net.OutageException;
import org.evencast.server.core.Outgoing;
import org.evencast.server.queue.ObjectRow;
import org.evencast.server.queue.ObjectStage;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.FailedRead;
import org.evencast.server.store.StoredContent;
import org.evencast.server.store.StreamHistory.Span;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.Position;
import org.evencast.wire.StreamId;
import org.evencast.wire.WireWriter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the catch-up service answers. A path holds numbers only, and they are looked up in the
 * database, so nothing but retained objects can be reached.
 */
final class CatchUpRoutes implements HttpHandler {
  private static final Logger LOG = LoggerFactory.getLogger(CatchUpRoutes.class);

  static final int MOST_INFOS = 256;

  /** A page of files ends with the object that brings it to so many. */
  private static final int PAGE_FILES = 1000;

  private static final int PAGE_STEP = 16;
  private static final String NUMBER = "(0|[1-9]\\d{0,17})";
  private static final Pattern STREAM = Pattern.compile("/v1/([0-9a-f]{16}/\\d{1,18})/(.*)");
  private static final Pattern OBJECT = Pattern.compile("objects/" + NUMBER + "(/info)?");
  private static final Pattern INFOS = Pattern.compile("infos/" + NUMBER + "-" + NUMBER);
  private static final Pattern FILES = Pattern.compile("files(?:\\?from=" + NUMBER + ")?");
  private static final Pattern RANGE = Pattern.compile("(?i)bytes=(\\d{0,18})-(\\d{0,18})");

  private final Catalogue catalogue;
  private final Map<String, Offered> streams = new ConcurrentHashMap<>();

  /** One stream. The current one also serves the content of its ancestors, under their numbers. */
  private record Offered(
      RetainedChannel channel,
      Span span,
      @Nullable Supplier<SharedKey> key,
      Consumer<FailedRead> onFailure) {}

  CatchUpRoutes(Catalogue catalogue) {
    this.catalogue = catalogue;
  }

  void offer(
      RetainedChannel channel, @Nullable Supplier<SharedKey> key, Consumer<FailedRead> onFailure) {
    for (Span span : channel.history().spans()) {
      streams.put(pathOf(span.id()), new Offered(channel, span, key, onFailure));
    }
    // An earlier offer may have had streams that are forgotten by now.
    streams
        .values()
        .removeIf(
            old ->
                old.span.id().channelId() == channel.stream().channelId()
                    && !old.channel.equals(channel));
  }

  void withdraw(RetainedChannel channel) {
    channel.history().spans().forEach(span -> streams.remove(pathOf(span.id())));
  }

  private static String pathOf(StreamId stream) {
    return HexFormat.of().toHexDigits(stream.channelId()) + "/" + stream.epoch();
  }

  @Override
  public HttpReply answer(HttpCall call) {
    try {
      return get(call.target(), call);
    } catch (OutageException e) {
      return HttpReply.error(503, "The store is away; try again shortly.").with("Retry-After", "2");
    } catch (IOException e) {
      LOG.debug("Cannot answer {}", call.target(), e);
      return HttpReply.error(500, "The store cannot be read.");
    }
  }

  private HttpReply get(String target, HttpCall call) throws IOException {
    if (target.equals("/v1/") || target.equals("/v1") || target.equals("/")) {
      return index();
    }
    Matcher stream = STREAM.matcher(target);
    Offered offered = stream.matches() ? streams.get(stream.group(1)) : null;
    if (offered == null) {
      return HttpReply.error(404, "No such stream; /v1/ lists them.");
    }
    return offered.key == null
        ? page(offered, stream.group(2), call)
        : SealedReplies.get(stream.group(2), offered.key, (page, own) -> page(offered, page, own));
  }

  private HttpReply page(Offered stream, String page, HttpCall call) throws IOException {
    Matcher object = OBJECT.matcher(page);
    if (object.matches()) {
      return object(stream, Long.parseLong(object.group(1)), object.group(2) != null, call);
    }
    Matcher infos = INFOS.matcher(page);
    if (infos.matches()) {
      return infos(stream, Long.parseLong(infos.group(1)), Long.parseLong(infos.group(2)));
    }
    Matcher files = FILES.matcher(page);
    if (files.matches()) {
      return files(stream, Long.parseLong(requireNonNullElse(files.group(1), "0")));
    }
    return HttpReply.error(404, "No such page.");
  }

  private HttpReply index() {
    StringBuilder lines = new StringBuilder();
    Map<String, RetainedChannel> open = new TreeMap<>();
    streams.forEach(
        (path, offered) -> {
          if (offered.key == null && offered.span.isCurrent()) {
            open.put(path, offered.channel);
          }
        });
    open.forEach(
        (path, channel) ->
            lines
                .append(
                    JsonNodeFactory.instance
                        .objectNode()
                        .put("server", channel.stream().server())
                        .put("channel", channel.stream().channel())
                        .put("files", "/v1/" + path + "/files"))
                .append('\n'));
    return jsonLines(lines);
  }

  private HttpReply object(Offered stream, long number, boolean info, HttpCall call)
      throws IOException {
    ObjectRow row =
        catalogue.numbered(stream.channel.key(), number, number + 1, 1).stream()
            .findFirst()
            .orElse(null);
    if (row == null
        || row.stage() == ObjectStage.RELEASED
        || number >= stream.span.end().object()
        || (info && number < stream.span.first().object())) {
      return absent(stream, number);
    }
    if (info) {
      return HttpReply.of(200, HttpReply.BINARY, HttpReply.IMMUTABLE, row.bound().info());
    }
    StoredContent content = stream.channel.contents().content(row.object());
    HttpReply.Body body =
        (offset, buffer, length) -> {
          try {
            content.read(offset, buffer, length);
          } catch (IOException e) {
            if (StoredContent.isGone(e) || Errno.of(e) == Errno.DEVICE_FAILED) {
              stream.onFailure.accept(new FailedRead(row, offset, length));
            }
            throw e;
          }
        };
    try {
      body.read(0, new byte[0], 0);
    } catch (IOException e) {
      if (StoredContent.isGone(e)) {
        return HttpReply.error(410, "That is no longer retained, or cannot be read.");
      }
      throw e;
    }
    // The hash is the original's, so alone it would not name these bytes.
    String tag =
        '"' + row.object().hash().hex() + (row.object().isCompressed() ? ".zst" : "") + '"';
    HttpReply whole =
        new HttpReply(
            200,
            Map.of(
                "Content-Type",
                HttpReply.BINARY,
                "Cache-Control",
                HttpReply.IMMUTABLE,
                "Accept-Ranges",
                "bytes",
                "ETag",
                tag),
            body,
            0,
            row.object().size());
    if (call.header("If-None-Match", "").contains(tag)) {
      return whole.part(304, 0, whole.length());
    }
    return call.header("If-Range", tag).equals(tag)
        ? range(whole, call.header("Range", ""))
        : whole;
  }

  /** A header that is not one valid range is ignored, as RFC 9110 allows in section 14.2. */
  private static HttpReply range(HttpReply whole, String header) {
    Matcher range = RANGE.matcher(header);
    if (!range.matches() || (range.group(1) + range.group(2)).isEmpty()) {
      return whole;
    }
    long size = whole.length();
    boolean suffix = range.group(1).isEmpty();
    long first =
        suffix
            ? Math.max(0, size - Long.parseLong(range.group(2)))
            : Long.parseLong(range.group(1));
    long last =
        suffix || range.group(2).isEmpty() ? Long.MAX_VALUE : Long.parseLong(range.group(2));
    if (last < first) {
      return whole;
    }
    if (first >= size) {
      return HttpReply.error(416, "That range lies beyond the end.")
          .with("Content-Range", "bytes */" + size);
    }
    last = Math.min(last, size - 1);
    return whole
        .part(206, first, last - first + 1)
        .with("Content-Range", "bytes " + first + "-" + last + "/" + size);
  }

  private HttpReply infos(Offered stream, long first, long last) throws IOException {
    if (last < first || last - first >= MOST_INFOS) {
      return HttpReply.error(
          400, "Ask for 1 to " + MOST_INFOS + " descriptions, the lower number first.");
    }
    List<Outgoing> objects =
        catalogue.retained(
            stream.channel.key(),
            Math.max(first, stream.span.first().object()),
            Math.min(last + 1, stream.span.end().object()),
            MOST_INFOS);
    if (objects.isEmpty()) {
      return absent(stream, last);
    }
    WireWriter body = new WireWriter();
    objects.forEach(object -> body.counted(object.info()));
    return HttpReply.of(
        200,
        HttpReply.BINARY,
        objects.size() == last - first + 1 ? HttpReply.IMMUTABLE : HttpReply.NO_STORE,
        body.toBytes());
  }

  private HttpReply absent(Offered stream, long number) throws IOException {
    return !stream.span.isCurrent()
            || number < stream.span.clamp(catalogue.retainedFrom(stream.channel.key())).object()
        ? HttpReply.error(410, "That is no longer retained.")
        : HttpReply.error(404, "That has not been sent yet.");
  }

  private HttpReply files(Offered stream, long from) throws IOException {
    StringBuilder lines = new StringBuilder();
    long next = Math.max(from, catalogue.retainedFrom(stream.channel.key()).object());
    int files = 0;
    while (files < PAGE_FILES) {
      List<ObjectRow> rows =
          catalogue.numbered(stream.channel.key(), next, stream.span.end().object(), PAGE_STEP);
      if (rows.isEmpty()) {
        break;
      }
      for (int i = 0; i < rows.size() && files < PAGE_FILES; i++) {
        ObjectRow row = rows.get(i);
        describe(row, lines);
        files += row.object().files();
        next = row.bound().position().object() + 1;
      }
    }
    HttpReply page = jsonLines(lines);
    if (files >= PAGE_FILES) {
      return page.with("Link", "<files?from=" + next + ">; rel=\"next\"");
    }
    return stream.span.isCurrent()
        ? page
        : page.with(
            "Link",
            "<../%s/files?from=%s>; rel=\"next\""
                .formatted(stream.channel.stream().epoch(), stream.span.end().object()));
  }

  /**
   * Each file is {@code size} bytes at {@code offset} of its object, so a range fetches it alone. A
   * compressed object must be fetched whole and expanded first.
   */
  private static void describe(ObjectRow row, StringBuilder lines) {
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
      lines.append(line).append('\n');
      offset += entry.bodyBytes();
    }
  }

  private static HttpReply jsonLines(StringBuilder lines) {
    return HttpReply.of(
        200, "application/x-ndjson", HttpReply.NO_STORE, lines.toString().getBytes(UTF_8));
  }
}
