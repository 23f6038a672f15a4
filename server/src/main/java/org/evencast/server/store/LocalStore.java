package org.evencast.server.store;

import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.evencast.common.db.Sql;
import org.evencast.server.queue.QueueState;

/** One channel of a lone server: its queue, and the directory that its intake fills. */
public record LocalStore(ChannelStore queue, ContentDirectory contents, StateDisk disk) {
  private static final int LOOK_UPS = 4096;

  public String channel() {
    return queue.stream().channel();
  }

  public UnrecordedObjects unrecorded() {
    return queue.unrecorded();
  }

  public ObjectIds ids() {
    return queue.ids();
  }

  /** Brings the watermark up to date. */
  public void mark(QueueState state, Catalogue catalogue) throws IOException {
    // In this order: an object leaves the unrecorded ones only once its row is committed.
    long unrecorded = unrecorded().lowest();
    long sentBelow =
        Math.min(unrecorded, catalogue.lowestUnfinished(queue.key()).orElse(unrecorded));
    contents.restore();
    contents.setWatermark(
        new ContentDirectory.Watermark(sentBelow, queue.stream().epoch(), state.next().object()));
  }

  /** Whether the object is safely in the store, or has been. */
  public boolean holds(long id) {
    return isStored(id) || queue.database().call(sql -> isRecorded(sql, id));
  }

  /** Clears away what a crash has left, and returns the entries that still have to be recorded. */
  public List<ContentDirectory.Entry> recover() throws IOException {
    forgetUnrecordedCopies();
    long sentBelow = contents.watermark().sentBelow();
    List<ContentDirectory.Entry> entries = contents.list();
    Set<Long> packed =
        entries.stream()
            .filter(
                entry ->
                    entry.kind() == ContentDirectory.Kind.BUNDLE
                        || entry.kind() == ContentDirectory.Kind.COMPRESSED)
            .map(ContentDirectory.Entry::id)
            .collect(Collectors.toSet());
    List<ContentDirectory.Entry> whole = new ArrayList<>();
    for (ContentDirectory.Entry entry : entries) {
      ids().raiseAbove(entry.id());
      if (entry.kind() == ContentDirectory.Kind.PART) {
        ContentDirectory.deleteTree(contents.part(entry.id()));
      } else if (entry.kind() == ContentDirectory.Kind.FILES && packed.contains(entry.id())) {
        ContentDirectory.deleteTree(contents.files(entry.id()));
      } else {
        whole.add(entry);
      }
    }
    List<ContentDirectory.Entry> unsent = new ArrayList<>();
    for (int i = 0; i < whole.size(); i += LOOK_UPS) {
      List<ContentDirectory.Entry> page = whole.subList(i, Math.min(whole.size(), i + LOOK_UPS));
      for (ContentDirectory.Entry entry : queue.database().call(sql -> withoutRows(sql, page))) {
        if (entry.id() < sentBelow) {
          contents.remove(entry.id());
        } else {
          unrecorded().resume(entry.id(), 0);
          unsent.add(entry);
        }
      }
    }
    return unsent;
  }

  /**
   * Only its row knows which version a resent copy is. Queued as a new file, it could replace a
   * later one. A mark whose content has gone is removed too.
   */
  private void forgetUnrecordedCopies() throws IOException {
    List<Long> marked = contents.resent();
    marked.forEach(ids()::raiseAbove);
    List<Long> stale = new ArrayList<>();
    for (long id : marked) {
      if (!isStored(id) || !queue.database().call(sql -> isRecorded(sql, id))) {
        stale.add(id);
      }
    }
    if (!stale.isEmpty()) {
      contents.remove(stale);
    }
  }

  private boolean isStored(long id) {
    return Files.exists(contents.bundle(id))
        || Files.exists(contents.compressed(id))
        || Files.exists(contents.files(id));
  }

  private static List<ContentDirectory.Entry> withoutRows(
      Sql sql, List<ContentDirectory.Entry> entries) throws SQLException {
    List<ContentDirectory.Entry> without = new ArrayList<>();
    for (ContentDirectory.Entry entry : entries) {
      if (!isRecorded(sql, entry.id())) {
        without.add(entry);
      }
    }
    return without;
  }

  private static boolean isRecorded(Sql sql, long id) throws SQLException {
    return sql.queryLong("SELECT 1 FROM objects WHERE id = ?", id) == 1;
  }
}
