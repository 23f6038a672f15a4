package org.evencast.bench.command;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.evencast.bench.adapt.AdaptCase;
import org.evencast.bench.cluster.CostCase;
import org.evencast.bench.cluster.DeadSenderCase;
import org.evencast.bench.cluster.FencingCase;
import org.evencast.bench.cluster.FollowCase;
import org.evencast.bench.cluster.HandoverCase;
import org.evencast.bench.cluster.RandomFailoversCase;
import org.evencast.bench.cluster.ReplicaCase;
import org.evencast.bench.cluster.StoreOutageCase;
import org.evencast.bench.compression.CompressionCase;
import org.evencast.bench.delivery.Arm64Case;
import org.evencast.bench.delivery.BigFileCase;
import org.evencast.bench.delivery.LibnormCase;
import org.evencast.bench.delivery.NetworksCase;
import org.evencast.bench.delivery.NfsCase;
import org.evencast.bench.delivery.ReloadCase;
import org.evencast.bench.delivery.StallCase;
import org.evencast.bench.delivery.WireCase;
import org.evencast.bench.delivery.WorkloadCase;
import org.evencast.bench.fec.FecBench;
import org.evencast.bench.forward.ForwardCase;
import org.evencast.bench.histories.FlushesCommand;
import org.evencast.bench.histories.HistoriesCommand;
import org.evencast.bench.kills.KillsCommand;
import org.evencast.bench.kills.PowerCutsCommand;
import org.evencast.bench.peers.PeersCommand;
import org.evencast.bench.recovery.LedgerRate;
import org.evencast.bench.recovery.TimeAway;
import org.evencast.bench.recovery.TinyLimits;
import org.evencast.bench.relays.RelaysCase;
import org.evencast.bench.repair.BadStationCase;
import org.evencast.bench.repair.NackLoadCase;
import org.evencast.bench.repair.OneWayCase;
import org.evencast.bench.repair.StationsCase;
import org.evencast.bench.report.Processor;
import org.evencast.bench.routed.LongPathCase;
import org.evencast.bench.routed.RoutedDoctorCase;
import org.evencast.bench.routed.RouterFaultsCase;
import org.evencast.bench.routed.RoutersCase;
import org.evencast.bench.routed.SettleCase;
import org.evencast.bench.sim.AdaptTargets;
import org.evencast.bench.sim.SimulateCommand;
import org.evencast.bench.sim.Targets;
import org.evencast.bench.speed.BacklogCase;
import org.evencast.bench.speed.ChannelsCase;
import org.evencast.bench.speed.ColdStartCase;
import org.evencast.bench.speed.FootprintCase;
import org.evencast.bench.speed.GrowthCase;
import org.evencast.bench.speed.KeysCase;
import org.evencast.bench.speed.LatencyCase;
import org.evencast.bench.speed.OverloadCase;
import org.evencast.bench.speed.PacerCase;
import org.evencast.bench.speed.SoakCase;
import org.evencast.bench.speed.TrialCase;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Durations;
import org.evencast.common.units.Rate;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The root of {@code bench/run}. A benchmark exits with 1 if a target is not met. */
@Command(
    name = "bench/run",
    description = "Measures Evencast. Benchmarks that build a network need root.",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    scope = CommandLine.ScopeType.INHERIT,
    subcommands = {
      Bench.Fec.class,
      PeersCommand.class,
      AdaptCase.class,
      RelaysCase.class,
      KillsCommand.class,
      PowerCutsCommand.class,
      StationsCase.class,
      NackLoadCase.class,
      BadStationCase.class,
      OneWayCase.class,
      StallCase.class,
      ReloadCase.class,
      SimulateCommand.class,
      Targets.class,
      AdaptTargets.class,
      HistoriesCommand.class,
      FlushesCommand.class,
      TimeAway.class,
      TinyLimits.class,
      LedgerRate.class,
      BacklogCase.class,
      OverloadCase.class,
      PacerCase.class,
      LatencyCase.class,
      WorkloadCase.class,
      BigFileCase.class,
      LibnormCase.class,
      WireCase.class,
      NetworksCase.class,
      RoutersCase.class,
      RouterFaultsCase.class,
      SettleCase.class,
      LongPathCase.class,
      RoutedDoctorCase.class,
      NfsCase.class,
      Arm64Case.class,
      KeysCase.class,
      CompressionCase.class,
      TrialCase.class,
      ColdStartCase.class,
      FootprintCase.class,
      ChannelsCase.class,
      GrowthCase.class,
      SoakCase.class,
      DeadSenderCase.class,
      HandoverCase.class,
      FencingCase.class,
      StoreOutageCase.class,
      ReplicaCase.class,
      RandomFailoversCase.class,
      FollowCase.class,
      CostCase.class,
      ForwardCase.class,
    })
public final class Bench {
  private Bench() {}

  public static void main(String[] args) {
    System.exit(
        new CommandLine(new Bench())
            .registerConverter(Rate.class, Rate::parse)
            .registerConverter(ByteSize.class, ByteSize::parse)
            .registerConverter(Duration.class, Durations::parse)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExecutionStrategy(Bench::execute)
            .execute(args));
  }

  /** Heads every benchmark's result with the CPU that it comes from. */
  private static int execute(CommandLine.ParseResult parsed) {
    Integer helped = CommandLine.executeHelpRequest(parsed);
    if (helped != null) {
      return helped;
    }
    if (parsed.hasSubcommand()) {
      System.out.println(Processor.describe());
    }
    return new CommandLine.RunLast().execute(parsed);
  }

  @Command(name = "fec", description = "Coding speed beside JavaReedSolomon and ISA-L.")
  static final class Fec implements Callable<Integer> {
    @Parameters(paramLabel = "SHAPE", description = "Source and parity symbols of a block.")
    List<String> shapes = List.of("128+16", "64+16");

    @Override
    public Integer call() throws RunnerException {
      return FecBench.run(shapes, System.out).print();
    }
  }
}
