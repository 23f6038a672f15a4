package org.evencast.server.catchup;

import java.io.IOException;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.common.http.HttpCall;
import org.evencast.common.http.HttpReply;
import org.evencast.common.keys.SealedBody;
import org.evencast.common.keys.SharedKey;

/** Serves a restricted channel's pages as ciphertext, under the key in use and no other. */
final class SealedReplies {
  private static final Pattern SEALED =
      Pattern.compile("sealed/([0-9a-f]{12})/(.*)/(all|\\d{1,18}-\\d{1,18})");

  /** The plain pages of one stream. */
  @FunctionalInterface
  interface Pages {
    HttpReply get(String page, HttpCall call) throws IOException;
  }

  private SealedReplies() {}

  static HttpReply get(String path, Supplier<SharedKey> inUse, Pages pages) throws IOException {
    Matcher sealed = SEALED.matcher(path);
    SharedKey key = inUse.get();
    if (!sealed.matches() || Long.parseLong(sealed.group(1), 16) != key.id()) {
      return HttpReply.error(403, "This channel is restricted to the holders of its present key.");
    }
    HttpReply plain =
        pages.get(sealed.group(2), new HttpCall(path, Map.of("range", "bytes=" + sealed.group(3))));
    if (plain.status() != 200 && plain.status() != 206) {
      return plain;
    }
    SealedBody body =
        new SealedBody(
            key,
            path,
            (offset, buffer, length) -> plain.body().read(plain.start() + offset, buffer, length),
            plain.length());
    String caching = plain.headers().getOrDefault("Cache-Control", HttpReply.NO_STORE);
    return new HttpReply(
        200,
        // Not the plain page's headers: its ETag is the file's hash.
        Map.of("Content-Type", HttpReply.BINARY, "Cache-Control", caching),
        (offset, buffer, length) -> {
          // A removed station could otherwise read on for as long as it keeps the connection.
          if (inUse.get().id() != key.id()) {
            throw new IOException("the channel's key has changed");
          }
          body.readNext(buffer, length);
        },
        0,
        body.length());
  }
}
