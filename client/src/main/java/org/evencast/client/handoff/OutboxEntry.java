package org.evencast.client.handoff;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.evencast.client.handoff.TargetRegistry.Registered;
import org.evencast.client.settings.BrokerTarget;
import org.evencast.client.settings.HandoffTarget;
import org.evencast.client.settings.HandoffTarget.Kind;
import org.evencast.common.files.FileNames;
import org.evencast.common.metrics.Counters;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What entering one delivery in the outbox has led to.
 *
 * @param superseded how many rows of the path's earlier versions have made way
 * @param refusing the names of the targets that will not get the file, because they were full
 */
record OutboxEntry(String path, int superseded, List<String> refusing) {
  private static final Logger LOG = LoggerFactory.getLogger(OutboxEntry.class);

  /** Makes the delivery owed to each target that has room. The target that it names is ignored. */
  static OutboxEntry make(Outbox outbox, OwedFile delivery, List<Registered> targets, int limit)
      throws SQLException {
    int superseded = 0;
    List<String> refusing = new ArrayList<>();
    boolean uploads = false;
    boolean uploadRefused = false;
    for (Registered each :
        targets.stream()
            .sorted(Comparator.comparing(one -> one.target().kind() != Kind.UPLOAD))
            .toList()) {
      HandoffTarget target = each.target();
      OwedFile file = delivery.to(each.id());
      String link =
          target instanceof BrokerTarget broker
              ? new FileMessage(broker, file).link().orElse(null)
              : null;
      // These need the file's content, and that of the earlier version is gone.
      if (target.kind() == Kind.UPLOAD || link != null) {
        superseded += outbox.supersede(each.id(), file.path());
      }
      boolean announces = target.kind() == Kind.ANNOUNCEMENT;
      if (outbox.isFull(each.id(), limit) || (announces && uploadRefused)) {
        outbox.countOverflow(each.id());
        refusing.add(target.name());
        uploadRefused |= target.kind() == Kind.UPLOAD;
      } else {
        outbox.add(file, announces && uploads, link != null && outbox.noteLink(file, link));
        uploads |= target.kind() == Kind.UPLOAD;
      }
    }
    return new OutboxEntry(delivery.path(), superseded, refusing);
  }

  /** Call it after the commit. */
  void report(Counters<HandoffCounter> counters) {
    counters.add(HandoffCounter.FORWARDS_SUPERSEDED, superseded);
    counters.add(HandoffCounter.OUTBOX_OVERFLOWS, refusing.size());
    for (String target : refusing) {
      LOG.warn("The outbox is full, so {} does not get {}", target, FileNames.printable(path));
    }
  }
}
