package org.evencast.server.core;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.evencast.common.metrics.Counters;
import org.evencast.wire.Nack;
import org.evencast.wire.Receipts;
import org.evencast.wire.Report;
import org.evencast.wire.WireException;
import org.evencast.wire.receipts.JournalPage;
import org.evencast.wire.receipts.JournalReader;
import org.jspecify.annotations.Nullable;

/**
 * Takes the pieces of a channel's journals in their order, and asks again where one is lacking. All
 * that it keeps of a station is the position that comes next.
 */
public final class ReceiptGate {
  /**
   * Minutes of receipts at the usual rates. While the disk holds up more, they are asked for later.
   */
  private static final int MOST_WAITING_BYTES = 4 << 20;

  private static final int PIECE_OVERHEAD = 64;

  /** A piece from so shortly before the position is a copy. A journal's leaps are far longer. */
  private static final int COPY_BYTES = 1 << 16;

  /** A station that was heard for less may have been forged, so it gives way to a new one. */
  private static final long PROBATION_NS = 60_000_000_000L;

  /** How often it is worth storing that a station with no news is still there. */
  private static final long PRESENCE_NS = 60_000_000_000L;

  /**
   * A station, by the id of its ledger and a name that it cannot choose on a restricted channel.
   */
  public record Reporter(int id, String name) {}

  /**
   * What is to be stored of one station.
   *
   * @param alias what it calls itself, where that differs and is free; else empty
   * @param pieces what its journal has gained, which then ends at {@code position}
   * @param anew whether the pieces begin the journal again, as after a restore
   */
  public record News(
      Reporter station, String alias, long position, List<byte[]> pieces, boolean anew) {}

  /** All that is to be stored, after the accounts of the {@code evicted} are removed. */
  public record Harvest(List<Reporter> evicted, List<News> news) {}

  private static final class Account implements JournalReader.Visitor {
    final Reporter station;
    String alias = "";
    long position;
    long firstNs;
    long storedNs;
    boolean stored;
    int reports;

    // The head of the page that the piece at hand begins.
    long pagePrevious;
    long pagePosition;

    /** How long its last page is; taken to be empty at the server's start. */
    int pageBytes;

    Account(Reporter station, long position) {
      this.station = station;
      this.position = position;
    }

    @Override
    public void page(long previous, long at) {
      pagePrevious = previous;
      pagePosition = at;
    }
  }

  private final Counters<ServerCounter> counters;
  private final Map<Reporter, Account> accounts = new HashMap<>();
  private final Set<Account> onProbation = new LinkedHashSet<>();
  private final Map<Account, Integer> wantedByTag = new LinkedHashMap<>();
  private Map<Reporter, News> news = new LinkedHashMap<>();
  private List<Reporter> evicted = new ArrayList<>();
  private int waitingBytes;

  /** {@code positions} are where the stored journals end. */
  public ReceiptGate(Map<Reporter, Long> positions, Counters<ServerCounter> counters, long nowNs) {
    this.counters = counters;
    positions.forEach(
        (station, position) -> {
          Account account = new Account(station, position);
          account.stored = true;
          account.firstNs = nowNs - PROBATION_NS;
          account.storedNs = nowNs - PRESENCE_NS;
          accounts.put(station, account);
          if (position == 0) {
            onProbation.add(account);
          }
        });
  }

  /** Takes a NACK or report of the station with this name. The alias is as in {@link News}. */
  public void hear(Nack nack, String name, String alias, long nowNs) {
    Report report = nack.report();
    Account account = report == null ? null : find(new Reporter(nack.station(), name), nowNs);
    if (report == null || account == null) {
      return;
    }
    account.alias = alias;
    if (nowNs - account.firstNs >= PROBATION_NS) {
      onProbation.remove(account);
    }

    Receipts receipts = report.receipts();
    if (receipts != null) {
      take(account, receipts, Receipts.tagOf(nack.station(), report.name()));
    }
    account.reports = Math.min(2, account.reports + 1);
    if (account.stored ? nowNs - account.storedNs >= PRESENCE_NS : account.reports == 2) {
      newsOf(account);
    }
    if (news.containsKey(account.station)) {
      account.stored = true;
      account.storedNs = nowNs;
    }
  }

  public Harvest harvest() {
    Harvest harvest = new Harvest(evicted, List.copyOf(news.values()));
    evicted = new ArrayList<>();
    news = new LinkedHashMap<>();
    waitingBytes = 0;
    return harvest;
  }

  /** Ends these stations' accounts with the next harvest. */
  public void evict(List<Reporter> stations) {
    evicted.addAll(stations);
    stations.stream()
        .map(accounts::get)
        .filter(account -> account != null)
        .toList()
        .forEach(this::remove);
  }

  /** The requests for one heartbeat. A station that does not hear its own is asked again. */
  List<Receipts.Wanted> takeWanted(int most) {
    List<Receipts.Wanted> some = new ArrayList<>();
    for (Iterator<Map.Entry<Account, Integer>> all = wantedByTag.entrySet().iterator();
        all.hasNext() && some.size() < most;
        all.remove()) {
      Map.Entry<Account, Integer> next = all.next();
      some.add(new Receipts.Wanted(next.getValue(), next.getKey().position));
    }
    return some;
  }

  public boolean wantsMore() {
    return !wantedByTag.isEmpty();
  }

  private void take(Account account, Receipts receipts, int tag) {
    byte[] entries = receipts.entries();
    int behind = (int) account.position - receipts.after();
    if (behind < 0 || behind > COPY_BYTES) {
      wantedByTag.put(account, tag);
      return;
    }
    // What it has beyond a copy comes again with the next request.
    if (behind > 0 || entries.length == 0 || waitingBytes > MOST_WAITING_BYTES) {
      return;
    }

    try {
      new JournalReader().read(entries, account);
    } catch (WireException e) {
      counters.increment(ServerCounter.RECEIPTS_REFUSED);
      return;
    }
    boolean beginsPage = JournalReader.beginsPage(entries);
    int pageBytes = entries.length + (beginsPage ? 0 : account.pageBytes);
    if (pageBytes > JournalPage.MOST_BYTES) {
      counters.increment(ServerCounter.RECEIPTS_REFUSED);
      return;
    }
    account.pageBytes = pageBytes;
    News before = newsOf(account);
    boolean anew = beginsPage && account.pagePrevious != account.position;
    List<byte[]> pieces = anew ? new ArrayList<>() : before.pieces;
    pieces.add(entries);
    account.position = (beginsPage ? account.pagePosition : account.position) + entries.length;
    news.put(
        account.station,
        new News(account.station, account.alias, account.position, pieces, anew || before.anew));
    wantedByTag.remove(account);
    waitingBytes += entries.length + PIECE_OVERHEAD;
    counters.add(ServerCounter.RECEIPT_BYTES, entries.length);
  }

  private News newsOf(Account account) {
    return news.computeIfAbsent(
        account.station,
        station -> new News(station, account.alias, account.position, new ArrayList<>(), false));
  }

  /** Null if there is no room for another. */
  private @Nullable Account find(Reporter station, long nowNs) {
    Account account = accounts.get(station);
    if (account != null) {
      return account;
    }
    if (accounts.size() >= Stations.MAX_STATIONS) {
      counters.increment(ServerCounter.RECEIPTS_REFUSED);
      if (onProbation.isEmpty() || evicted.size() >= Stations.MAX_STATIONS) {
        return null;
      }
      Account oldest = onProbation.iterator().next();
      remove(oldest);
      if (oldest.stored) {
        evicted.add(oldest.station);
      }
    }
    account = new Account(station, 0);
    account.firstNs = nowNs;
    accounts.put(station, account);
    onProbation.add(account);
    return account;
  }

  private void remove(Account account) {
    accounts.remove(account.station);
    onProbation.remove(account);
    wantedByTag.remove(account);
    news.remove(account.station);
  }
}
