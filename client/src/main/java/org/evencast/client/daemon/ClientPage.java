package org.evencast.client.daemon;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.client.core.ClientCounter;
import org.evencast.client.core.StreamView;
import org.evencast.client.daemon.ClientSnapshot.Joined;
import org.evencast.client.handoff.TargetStatus;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.Ledger;
import org.evencast.client.ledger.LedgerSearch;
import org.evencast.client.ledger.OneCopyCounter;
import org.evencast.client.settings.Limits;
import org.evencast.client.status.ClientAnswers;
import org.evencast.client.status.ClientStatus;
import org.evencast.common.host.HostClock;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.status.CounterHistory;
import org.evencast.common.status.DiskReads;
import org.evencast.common.status.FileSearch;
import org.evencast.common.status.Overview;
import org.evencast.common.status.Overview.Limit;
import org.evencast.common.status.Query;
import org.evencast.common.status.StatusSite;
import org.jspecify.annotations.Nullable;

/** Feeds the status page from a running client. */
final class ClientPage implements StatusSite.Source {
  /** A channel with a file every few seconds counts as receiving throughout. */
  private static final long RECEIVING_NS = TimeUnit.SECONDS.toNanos(5);

  /**
   * Counting lost files reads the whole ledger, so it is repeated only this often, or when a file
   * is lost or covered.
   */
  private static final long RECOUNT_NS = TimeUnit.SECONDS.toNanos(15);

  private static final Duration MINUTE = Duration.ofMinutes(1);

  /** What the page reads from the ledger's files. */
  private record Account(long pendingFiles, LedgerSearch.Losses losses) {}

  private record Count(long takenNs, long changes, LedgerSearch.Losses losses) {}

  private final long startedMs;
  private final HostClock clock;
  private final String name;
  private final ClientSnapshots snapshots;
  private final Ledger ledger;
  private final IntSupplier waitingFiles;
  private final Supplier<List<TargetStatus>> outbox;
  private final Latencies latencies;
  private final Path state;
  private final DiskReads disk;
  private @Nullable Count count;

  /** {@code waitingFiles} counts those that are verified, and wait for their places. */
  ClientPage(
      String name,
      ClientSnapshots snapshots,
      Ledger ledger,
      IntSupplier waitingFiles,
      Supplier<List<TargetStatus>> outbox,
      Latencies latencies,
      Path state,
      DiskReads disk,
      HostClock clock) {
    this.clock = clock;
    startedMs = clock.millis();
    this.disk = disk;
    this.name = name;
    this.snapshots = snapshots;
    this.ledger = ledger;
    this.waitingFiles = waitingFiles;
    this.outbox = outbox;
    this.latencies = latencies;
    this.state = state;
  }

  @Override
  public List<String> problems() {
    return snapshots.problems();
  }

  @Override
  public CounterHistory.Reading read() {
    Map<String, Map<String, Long>> counters = new HashMap<>();
    byLabel(snapshots.take())
        .forEach(
            (label, group) ->
                counters.put(
                    label,
                    Map.of(
                        CounterHistory.BYTES,
                        group.count(ClientCounter.BYTES),
                        "received",
                        group.count(ClientCounter.PACKETS),
                        "lost",
                        group.count(ClientCounter.PACKETS_LOST),
                        "kernelDrops",
                        group.kernelDrops(),
                        "dropped",
                        group.count(ClientCounter.PACKETS_DROPPED),
                        "parity",
                        group.count(ClientCounter.SYMBOLS_FROM_PARITY),
                        "repair",
                        group.count(ClientCounter.SYMBOLS_FROM_REPAIR))));
    return new CounterHistory.Reading(counters, Map.of());
  }

  @Override
  public Map<String, StatusSite.Document> documents(CounterHistory history) {
    return Map.of("/status.json", query -> status(history), "/files.json", this::search);
  }

  private FileSearch.Result search(Query query) throws IOException {
    FileSearch search = new FileSearch(query, LedgerSearch.STATES);
    return disk.read(
        () -> {
          try (LedgerSearch reader = LedgerSearch.open(state)) {
            return reader.search(search);
          }
        });
  }

  private Account readAccount() throws IOException {
    try (LedgerSearch reader = LedgerSearch.open(state)) {
      return new Account(reader.pendingFiles(), losses(reader));
    }
  }

  private ClientStatus status(CounterHistory history) {
    ClientSnapshot now = snapshots.take();
    long nowMs = clock.millis();
    List<ClientStatus.Channel> channels = new ArrayList<>();
    byLabel(now)
        .forEach(
            (label, group) -> channels.add(channel(label, group, history.bitsPerSecond(label))));
    List<ClientStatus.Unsubscribed> unsubscribed = unsubscribed(now);
    List<ClientStatus.LateFile> late = latencies.late();
    Map<String, Long> files = new LinkedHashMap<>();
    Stream.of(FileState.values())
        .filter(FileState::isSettled)
        .forEach(each -> files.put(each.word(), ledger.settledFiles(each)));
    LedgerSearch.Losses losses = new LedgerSearch.Losses(List.of(), true);
    Overview.Answer missing;
    try {
      Account account = disk.read(this::readAccount);
      long pending = account.pendingFiles + waitingFiles.getAsInt();
      files.put(FileState.RECEIVING.word(), pending);
      losses = account.losses;
      missing =
          ClientAnswers.missing(
              channels,
              losses.causes(),
              pending,
              ledger.settledFiles(FileState.EXPIRED),
              now.deliveredFiles(),
              nowMs);
    } catch (IOException e) {
      // The rest of the page is wanted most when the disk is in trouble.
      missing = Overview.Answer.bad("Unknown", String.valueOf(e.getMessage()));
    }
    ClientAnswers.Minute minute =
        new ClientAnswers.Minute(
            history.rise("received", MINUTE),
            history.rise("lost", MINUTE),
            history.rise("kernelDrops", MINUTE),
            history.rise("dropped", MINUTE));
    Overview overview =
        new Overview(
            "client",
            name,
            state.toString(),
            startedMs,
            nowMs,
            now.problems(),
            ClientAnswers.warnings(channels, late, nowMs),
            ClientAnswers.flow(channels, unsubscribed.size(), now.problems()),
            missing,
            ClientAnswers.fault(channels, unsubscribed.size(), now.problems(), minute),
            limits(now));
    return new ClientStatus(
        overview, files, now.deliveredBytes(), channels, losses, late, unsubscribed, outbox.get());
  }

  private synchronized LedgerSearch.Losses losses(LedgerSearch reader) throws IOException {
    long changes =
        ledger.settledFiles(FileState.LOST)
            + ledger.oneCopyCounters().get(OneCopyCounter.COVERED_FILES);
    if (count == null || count.changes != changes || clock.nanos() - count.takenNs > RECOUNT_NS) {
      count = new Count(clock.nanos(), changes, reader.losses());
    }
    return count.losses;
  }

  private ClientStatus.Channel channel(String label, Joined group, long rate) {
    boolean receiving =
        group.streams().stream()
            .anyMatch(stream -> stream.hasHadData() && stream.idleNs() < RECEIVING_NS);
    boolean paused = group.streams().stream().anyMatch(StreamView::isPaused);
    return new ClientStatus.Channel(
        label,
        group.address().toString(),
        !group.entitled()
            ? "not entitled"
            : group.silent() ? "silent" : receiving ? "receiving" : paused ? "paused" : "idle",
        rate,
        group.count(ClientCounter.PACKETS),
        Math.max(0, group.count(ClientCounter.PACKETS_LOST) - group.kernelDrops()),
        group.kernelDrops() + group.count(ClientCounter.PACKETS_DROPPED),
        group.streams().stream().mapToLong(StreamView::pendingObjects).sum(),
        group.streams().stream().anyMatch(StreamView::limited),
        latencies.of(group.address()));
  }

  private List<Limit> limits(ClientSnapshot now) {
    Limits limits = now.limits();
    return List.of(
        new Limit("staging", null, "B", now.stagingBytes(), limits.staging().bytes()),
        new Limit("memory", null, "B", now.memoryBytes(), limits.memory().bytes()),
        new Limit("incomplete-files", null, "", now.incomplete(), limits.incompleteFiles()),
        new Limit(
            "database",
            null,
            "B",
            StationMetrics.databaseBytes(state, disk).orElse(0),
            limits.database().bytes()));
  }

  private static List<ClientStatus.Unsubscribed> unsubscribed(ClientSnapshot now) {
    Set<GroupAddress> joined =
        now.joined().stream().map(Joined::address).collect(Collectors.toSet());
    return now.offers().stream()
        .filter(offer -> !joined.contains(offer.address()))
        .map(
            offer ->
                new ClientStatus.Unsubscribed(
                    offer.server(),
                    offer.channel(),
                    offer.address().toString(),
                    offer.restricted()))
        .toList();
  }

  /** Two servers may give their channels the same name. */
  private static Map<String, Joined> byLabel(ClientSnapshot now) {
    Map<String, Joined> groups = new TreeMap<>();
    for (Joined group : now.joined()) {
      if (groups.putIfAbsent(group.channel(), group) != null) {
        groups.put(group.channel() + " on " + group.address(), group);
      }
    }
    return groups;
  }
}
