package org.evencast.bench.histories;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.evencast.bench.simdisk.Inode;
import org.evencast.bench.simdisk.NameChange;
import org.evencast.bench.simdisk.Volume;
import org.evencast.bench.simhost.Machine;
import org.evencast.bench.simhost.ServerFaults;
import org.evencast.bench.simhost.SimProcess;
import org.evencast.bench.simhost.World;
import org.evencast.client.catchup.RefetchRequests;
import org.evencast.client.core.Cause;
import org.evencast.client.daemon.Client;
import org.evencast.client.daemon.ClientOptions;
import org.evencast.client.handoff.OutboxAction;
import org.evencast.client.handoff.OutboxRequests;
import org.evencast.client.handoff.OutboxSelection;
import org.evencast.client.ledger.CauseTexts;
import org.evencast.client.ledger.FileState;
import org.evencast.client.ledger.LedgerReader;
import org.evencast.client.ledger.LedgerRow;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.keys.KeyFiles;
import org.jspecify.annotations.Nullable;

/** A station's machine, and what its operator does there. */
final class StationSite extends Site<Client> {
  static final String DATA = "/data";
  static final String DESTINATION = DATA + "/incoming";
  static final long DATABASE_BYTES = 1_000_000;

  private static final String LEFT_OUT = "channel-2";

  private static final List<String> GIVEN_UP =
      Stream.of(
              Cause.INCOMPLETE_LIMIT,
              Cause.STAGING_LIMIT,
              Cause.REPAIR_BUDGET,
              Cause.HASH_MISMATCH,
              Cause.BAD_FRAME)
          .map(CauseTexts::of)
          .toList();

  final Plan.Station plan;
  final PublishChecker published;
  final FileUser user;
  final Shelves shelves;
  final OrderChecker order;
  final AlarmChecker alarm;

  /** Null unless it forwards its files. */
  final @Nullable ForwardChecker forwarded;

  private final Plan service;
  private final Producer producer;
  private final Machine cache;
  private final @Nullable Volume dataDisk;
  private int deadlineSeconds = 60;
  private int retries;
  private boolean unmounted;
  private boolean filtering;

  StationSite(
      World world, Dice dice, Plan service, Plan.Station plan, DataCentre server, Machine cache)
      throws IOException {
    super(world, dice, plan.name());
    this.service = service;
    this.plan = plan;
    this.cache = cache;
    shelves = new Shelves(plan.routed());
    order = new OrderChecker(world, service, plan, server.queue);
    alarm = new AlarmChecker(world, service, this);
    filtering = plan.choosy() && plan.asking() != Plan.Asking.NOT_AT_ALL;
    producer = server.producer;
    published = new PublishChecker(world, plan.name(), server, order);
    user = new FileUser(world, dice, machine, plan.use());
    forwarded =
        plan.use() == Plan.Use.FORWARDED
            ? new ForwardChecker(world, plan.name(), server.producer)
            : null;
    machine.disk.onNewName(this::onNewName);
    Files.createDirectory(machine.files.getPath(DATA));
    dataDisk = plan.destinationApart() ? machine.disk.newVolume() : null;
    machine.disk.mount(DATA, dataDisk);
    if (service.signed()) {
      KeyFiles.create(machine.files.getPath("/etc/station.key"), Keys.STATIONS.get(plan.index()));
    }
    machine.disk.flushAll();
  }

  /** A station cannot miss a disk that it has never seen, so no backup is from before that. */
  void restoreLater() throws IOException {
    if (dataDisk == null || Files.exists(machine.files.getPath(DESTINATION))) {
      user.mayBeGone = true;
      restoreLater(published.mark());
    }
  }

  /** For the same reason, a disk stays mounted until the station has used it. */
  void unmountFor(long nanos) throws IOException {
    if (dataDisk != null && published.count() > 0) {
      machine.disk.flushAll();
      machine.disk.mount(DATA, null);
      unmounted = true;
      world.after(
          nanos,
          () -> {
            machine.disk.mount(DATA, dataDisk);
            unmounted = false;
          });
    }
  }

  /**
   * Runs "evencast refetch" for the files that a station gives up by its own rules, whatever the
   * server retains: at one of its limits, at the end of its repair budget, or after three false
   * copies. It also asks for those that were filtered.
   */
  void refetchWhatItGaveUp() throws IOException {
    Path state = machine.files.getPath(STATE);
    try (LedgerReader reader = LedgerReader.open(state)) {
      List<LedgerRow> rows = new ArrayList<>();
      reader.forEach((stream, row) -> rows.add(row));
      rows.removeIf(
          row ->
              row.state() == FileState.FILTERED
                  ? !CauseTexts.FILTERED.equals(row.cause())
                  : (row.state() != FileState.LOST || !GIVEN_UP.contains(row.cause())));
      if (!rows.isEmpty() && plan.asking() != Plan.Asking.NOT_AT_ALL) {
        world.note(machine.name + " is asked to refetch " + rows.size() + " rows");
        new RefetchRequests(state).submit(reader.stationId(), rows, dice.random());
      }
    }
  }

  /** Makes one of its targets fail in one way. */
  void spoilTarget(long untilNs) {
    if (forwarded == null || dice.chance(0.25)) {
      user.failsUntilNs = untilNs;
      return;
    }
    ServerFaults either = dice.chance(0.5) ? forwarded.bucket.faults : forwarded.broker.faults;
    switch (dice.between(1, 5)) {
      case 1 -> either.awayUntilNs = untilNs;
      case 2 -> either.slowUntilNs = untilNs;
      case 3 -> either.flakyUntilNs = untilNs;
      case 4 -> either.cutOff(machine, untilNs);
      default -> forwarded.broker.refusesUntilNs = untilNs;
    }
  }

  /**
   * Runs "evencast outbox retry" if the health asks for it. After a restore the outbox may owe
   * files that were handed on and removed since, and the operator forgets those that fail again.
   */
  void seeToFailures() throws IOException {
    if (problems().toString().contains("it has failed for")) {
      OutboxAction action =
          published.wasRestored() && ++retries % 3 == 0 ? OutboxAction.FORGET : OutboxAction.RETRY;
      world.note(machine.name + " is asked to " + action + " its failures");
      new OutboxRequests(machine.files.getPath(STATE))
          .submit(action, OutboxSelection.ALL, dice.random());
    }
  }

  boolean follows(String channel) {
    return !(plan.choosy() && channel.equals(LEFT_OUT));
  }

  /** From now on it wants the files that it has filtered. */
  void stopFiltering() throws IOException {
    if (filtering) {
      filtering = false;
      reload();
    }
  }

  boolean hasAlarm() throws IOException {
    List<String> all = new ArrayList<>();
    call((client, host) -> all.addAll(client.problems()));
    return all.stream().anyMatch(AlarmChecker::isAlarm);
  }

  @Override
  Client launch(SimProcess host) throws IOException {
    alarm.started();
    return Client.start(host, settings(host), new ClientOptions());
  }

  @Override
  void reload() throws IOException {
    deadlineSeconds++;
    call(
        (client, host) -> {
          try {
            client.apply(settings(host));
          } catch (IOException | ConfigException e) {
            world.note(machine.name + " cannot reload: " + e.getMessage());
          }
        });
  }

  @Override
  List<String> problems(Client client) {
    return client.problems().stream().filter(line -> !AlarmChecker.isAlarm(line)).toList();
  }

  @Override
  void stop(Client client) {
    client.close();
  }

  @Override
  void afterPowerCut() {
    published.checkWhole();
    alarm.forgetAlarm();
  }

  private void onNewName(Path path, NameChange change) {
    Shelves.Found file = shelves.read(path).orElse(null);
    if (file != null) {
      checkSorting(path, file, change.inode());
      if (unmounted && path.startsWith(DATA)) {
        world.fail(
            "silent loss: " + machine.name + " published " + path + " beneath its unmounted disk");
      }
      published.appeared(file.channel(), file.name(), change);
      user.appeared(path.toString());
    }
  }

  private void checkSorting(Path path, Shelves.Found file, Inode inode) {
    if (!path.toString().equals(shelves.pathOf(file.channel(), file.name()))
        || !follows(file.channel())) {
      world.fail("wrong place: " + machine.name + " published " + path);
    }
    Product product =
        producer.products().get(new Product.Key(file.channel(), file.name(), inode.bytes().length));

    if (product != null && product.modified.contains(inode.modified()) == plan.routed()) {
      world.fail(
          "wrong time: " + machine.name + " published " + path + " as of " + inode.modified());
    }
    if (Shelves.isMap(file.name())) {
      alarm.appeared();
    }
  }

  private ClientSettings settings(SimProcess host) {
    List<String> lines = new ArrayList<>();
    lines.add("name = \"" + plan.name() + "\"");
    lines.add("state = \"" + STATE + "\"");
    lines.add("interface = \"" + DataCentre.INTERFACE + "\"");
    lines.add("announce = \"" + DataCentre.ANNOUNCE + "\"");
    lines.add("http = \"off\"");
    lines.add(plan.joinsLate() ? "start = \"oldest\"" : "");
    lines.add(
        "nack = "
            + (plan.asking() == Plan.Asking.SERVER
                || plan.asking() == Plan.Asking.SERVER_AND_CACHE));
    if (plan.asking() == Plan.Asking.CACHE_ONLY || plan.asking() == Plan.Asking.SERVER_AND_CACHE) {
      lines.add(
          "catch-up = \"http://"
              + cache.address.getHostAddress()
              + ":"
              + DataCentre.CATCH_UP_PORT
              + "\"");
    }
    if (service.signed()) {
      lines.add("key = \"station.key\"");
      lines.add(
          Keys.SERVER.stream()
              .map(key -> key.identity().text())
              .collect(Collectors.joining("\", \"", "trust = [\"", "\"]")));
    }
    lines.add("[limits]");
    lines.add("database = \"" + DATABASE_BYTES + " B\"");
    // The largest file just fits, beside its frame if it is compressed.
    String staging = service.compressing() ? "3 MB" : "2 MB";
    lines.add(
        plan.cramped()
            ? "memory = \"4 MB\"\nstaging = \"" + staging + "\"\nincomplete-files = 4"
            : "memory = \"32 MB\"");
    lines.add("[[subscribe]]");
    lines.add("channel = \"*\"");
    lines.add("directory = \"" + DESTINATION + "/{channel}\"");
    lines.add("deadline = \"" + deadlineSeconds + " s\"");
    lines.add("in-order = \"" + plan.inOrderSeconds() + " s\"");
    lines.add("mtime = \"" + (plan.routed() ? "arrival" : "original") + "\"");
    lines.add(plan.choosy() ? "except = \"" + LEFT_OUT + "\"" : "");
    lines.add(filtering ? "exclude = \"2021/*\"" : "");
    if (plan.use().hasCommand()) {
      lines.add("on-file = [\"decode\", \"{channel}\", \"{name}\", \"{size}\", \"{path}\"]");
      lines.add("on-file-retry = \"5 s\"\nretain = \"2 s\"");
    }
    if (forwarded != null) {
      lines.add(forwarded.settings(deadlineSeconds));
    }
    lines.add(shelves.toml());
    return ClientSettings.read(
        ConfigFile.parse(String.join("\n", lines), host.files.getPath("/etc/client.toml")));
  }
}
