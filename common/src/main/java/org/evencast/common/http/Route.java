package org.evencast.common.http;

import java.util.List;
import java.util.Map;

/** Answers GET and HEAD for one path, on an HTTP thread: it may read snapshots only. */
@FunctionalInterface
public interface Route {
  Response get(Map<String, List<String>> query);
}
