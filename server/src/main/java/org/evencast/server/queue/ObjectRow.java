package org.evencast.server.queue;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.evencast.server.core.Lane;
import org.evencast.server.core.Outgoing;
import org.evencast.server.core.Pass;
import org.evencast.server.settings.Coding;
import org.evencast.server.settings.QueuePolicy;
import org.evencast.wire.BundleIndex;
import org.evencast.wire.FileList;
import org.evencast.wire.Layout;
import org.evencast.wire.Position;
import org.jspecify.annotations.Nullable;

/**
 * An object, and how far it has come.
 *
 * @param binding null until it has a number
 * @param progress the leading blocks of the current pass that are out
 * @param passes how many passes are over
 * @param passedUs when the latest of them ended
 * @param unreadable whether its content could not be read
 * @param aheadUs by how much its id is ahead of the time of day at which it was queued
 */
public record ObjectRow(
    SealedObject object,
    ObjectStage stage,
    @Nullable Binding binding,
    int progress,
    int passes,
    long passedUs,
    boolean unreadable,
    long aheadUs) {

  /** What is fixed for good when an object gets its number. */
  @SuppressWarnings("ArrayRecordComponent") // Sent as it is, and never compared.
  public record Binding(Position position, Layout layout, byte[] info) {}

  /**
   * An object that joins the queue. Its id is its queue time, unless the clock has been set back.
   */
  public static ObjectRow queued(SealedObject object, long nowUs) {
    long aheadUs = QueueRules.isAhead(object.id(), nowUs) ? object.id() - nowUs : 0;
    return new ObjectRow(object, ObjectStage.QUEUED, null, 0, 0, 0, false, aheadUs);
  }

  ObjectRow boundTo(Binding given) {
    return new ObjectRow(object, ObjectStage.SENDING, given, 0, 0, 0, false, aheadUs);
  }

  ObjectRow afterPass(boolean whole, QueueRules rules) {
    ObjectStage after = passes < rules.policy().repeat() ? ObjectStage.RESTING : ObjectStage.SENT;
    return new ObjectRow(object, after, binding, 0, passes + 1, rules.nowUs(), !whole, aheadUs);
  }

  public long id() {
    return object.id();
  }

  /** The binding of a row that is known to have one. */
  public Binding bound() {
    return requireNonNull(binding);
  }

  public Outgoing outgoing() {
    return new Outgoing(bound().position.object(), bound().layout, bound().info, object.id());
  }

  /** The position of the next object. */
  public Position end() {
    return new Position(bound().position.object() + 1, bound().position.file() + object.files());
  }

  /** The time of day at which it was queued. */
  long queuedUs() {
    return object.id() - aheadUs;
  }

  /** The same for one of its files, which in a bundle of expired names is earlier. */
  public long queuedUs(BundleIndex.Entry file) {
    return file.queuedUs() - aheadUs;
  }

  /** Its current pass. */
  Pass pass(Coding coding, QueuePolicy policy) {
    Lane first = coding.stock() || policy.keepsOrder() ? Lane.SMALL : Lane.of(object.size());
    Lane lane = passes > 0 && !coding.stock() ? Lane.REPEAT : first;
    return new Pass(outgoing(), bound().position, lane, progress, listed());
  }

  /** Its files, as a file list names them. */
  public List<FileList.Entry> listed() {
    Position at = bound().position;
    List<FileList.Entry> files = new ArrayList<>();
    for (BundleIndex.Entry entry : object.entries()) {
      int i = files.size();
      files.add(
          new FileList.Entry(
              at.object(),
              at.file() + i,
              i == 0,
              i == object.files() - 1,
              entry.name(),
              entry.size(),
              entry.expired(),
              false,
              entry.withdrawn()));
    }
    return files;
  }
}
