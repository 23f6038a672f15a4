package org.evencast.server.receipts;

import java.io.IOException;
import java.util.List;
import org.evencast.server.store.Catalogue;

/**
 * One ledger's account on one channel, as a reader finds it.
 *
 * @param name on a restricted channel, that of its key in the roster
 * @param alias what it calls itself there, if no key has that name; else empty
 * @param firstFile where the channel stood when the station was first heard
 */
record StoredAccount(
    long id, long channel, String name, String alias, long firstFile, boolean hasJournal) {
  /** None from a database that an earlier release has left, since a reader does not migrate it. */
  static List<StoredAccount> all(Catalogue catalogue) throws IOException {
    return !catalogue.hasReceipts()
        ? List.of()
        : catalogue.read(
            sql ->
                sql.query(
                    "SELECT id, channel, name, alias, first_file, journal_end FROM accounts ORDER BY heard_ms, id",
                    row ->
                        new StoredAccount(
                            row.getLong(1),
                            row.getLong(2),
                            row.getString(3),
                            row.getString(4),
                            row.getLong(5),
                            row.getLong(6) != 0)));
  }

  /**
   * Those that a name stands for among one channel's. An alias that two keys claim stands for
   * neither.
   */
  static List<StoredAccount> named(List<StoredAccount> accounts, String name) {
    List<StoredAccount> own =
        accounts.stream().filter(account -> account.name.equals(name)).toList();
    List<String> claimants =
        accounts.stream()
            .filter(account -> account.alias.equals(name))
            .map(StoredAccount::name)
            .distinct()
            .toList();
    return own.isEmpty() && claimants.size() == 1
        ? accounts.stream().filter(account -> account.name.equals(claimants.get(0))).toList()
        : own;
  }
}
