package org.evencast.server.catchup;

import static java.util.Objects.requireNonNullElse;

import java.io.IOException;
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
    JsonListing listing = new JsonListing();
    Map<String, RetainedChannel> open = new TreeMap<>();
    streams.forEach(
        (path, offered) -> {
          if (offered.key == null && offered.span.isCurrent()) {
            open.put(path, offered.channel);
          }
        });
    open.forEach((path, channel) -> listing.addChannel(channel.stream(), "/v1/" + path + "/files"));
    return listing.reply();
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
    return ContentReplies.reply(call, body, row.object().size(), tag);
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
    JsonListing listing = new JsonListing();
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
        listing.addFiles(row);
        files += row.object().files();
        next = row.bound().position().object() + 1;
      }
    }
    HttpReply page = listing.reply();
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
}
