package org.evencast.server.settings;

import java.net.URI;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.evencast.common.bucket.BucketAddress;
import org.evencast.common.config.Section;
import org.evencast.common.db.DatabaseUrl;
import org.jspecify.annotations.Nullable;

/**
 * The {@code [cluster]} of a server that has several nodes.
 *
 * @param node this node's name; null to make one from the host's
 * @param alwaysSettles whether a new sender waits for {@code settle} on any-source channels too, as
 *     it does if the file has that key. Routers in sparse mode build a tree for each source.
 */
public record ClusterConfig(
    DatabaseUrl database, BucketAddress store, @Nullable String node, boolean alwaysSettles) {
  private static final Pattern STORE =
      Pattern.compile(
          "(?i:s3)://([a-z0-9][a-z0-9.-]{1,61}[a-z0-9])((?:/[\\w-][\\w.-]{0,99}){0,8})/*");

  /** Null if the file has no such section. */
  static @Nullable ClusterConfig read(Section top) {
    if (!top.has("cluster")) {
      return null;
    }
    if (!top.has("name")) {
      throw top.error(
          "cluster",
          "its nodes are one server, so give each the same name, at the top of the file");
    }
    Section section = top.section("cluster");
    URI endpoint = section.optional("endpoint", BucketAddress::parseEndpoint).orElse(null);
    return new ClusterConfig(
        section.value("database", text -> DatabaseUrl.parse(text, section::resolve)),
        section.value("store", text -> store(text, endpoint)),
        section.optional("node", ServerFile::name).orElse(null),
        top.has("settle"));
  }

  private static BucketAddress store(String text, @Nullable URI endpoint) {
    Matcher store = STORE.matcher(text.strip());
    if (!store.matches()) {
      throw new IllegalArgumentException(
          "write this like \"s3://products/evencast\": a bucket, then any directories of letters, digits, dots, dashes and underscores");
    }
    String prefix = store.group(2).isEmpty() ? "" : store.group(2).substring(1) + "/";
    return new BucketAddress(store.group(1), prefix, endpoint);
  }
}
