package org.evencast.cli.doctor;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import org.evencast.client.settings.Subscription;
import org.evencast.common.config.Spelling;
import org.evencast.common.config.TomlText;
import org.evencast.common.status.Wording;
import org.evencast.wire.Announcement;

/** Whether each subscription matches a channel on offer. */
final class SubscriptionCheck {
  private static final int LISTED = 12;

  private SubscriptionCheck() {}

  static List<Finding> of(List<Subscription> subscriptions, Collection<Announcement> pages) {
    TreeSet<String> offered = new TreeSet<>();
    pages.forEach(page -> page.channels().forEach(offer -> offered.add(offer.name())));
    if (offered.isEmpty()) {
      return List.of();
    }
    List<Subscription> unmatched =
        subscriptions.stream()
            .filter(
                wanted -> wanted.address() == null && offered.stream().noneMatch(wanted::matches))
            .toList();
    String listed = Wording.list(offered, LISTED);
    List<Finding> findings = new ArrayList<>();
    for (Subscription wanted : unmatched) {
      String fix =
          Spelling.nearest(wanted.channel().replace("*", ""), offered)
              .map(meant -> TomlText.setting("channel", meant))
              .orElse("# set channel to one of those on offer, or remove the subscription");
      Finding finding =
          Finding.fail(
              "subscription",
              "no channel matches " + wanted.channel() + "; on offer: " + listed,
              fix);
      findings.add(unmatched.size() == subscriptions.size() ? finding : finding.softened());
    }
    return findings;
  }
}
