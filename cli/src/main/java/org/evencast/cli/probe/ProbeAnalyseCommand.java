package org.evencast.cli.probe;

import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.units.Rate;
import org.evencast.probe.capture.CaptureAnalysis;
import org.evencast.probe.live.FlowEndpoint;
import org.evencast.probe.report.ProbeReport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "analyse",
    aliases = "analyze",
    description = "Measures how even a flow in a pcap or pcapng file is.")
final class ProbeAnalyseCommand implements Callable<Integer> {
  @Spec CommandSpec command;

  @Parameters(paramLabel = "FILE", description = "The capture.")
  Path file;

  @Option(
      names = "--to",
      paramLabel = "ADDRESS:PORT",
      description = "The flow's destination (default: the busiest).")
  @Nullable String to;

  @Option(names = "--all", description = "Take all UDP packets together.")
  boolean all;

  @Option(
      names = "--limit",
      paramLabel = "RATE",
      description = "The limiter to size a bucket for (default: 1.1 times the average).")
  @Nullable Rate limit;

  @Mixin ReportOptions output;

  @Override
  public Integer call() throws IOException {
    try {
      return output.show(command, analyse(new CaptureAnalysis(file, limit)));
    } catch (FileSystemException e) {
      throw new IOException(DiskErrors.describe(file, e), e);
    }
  }

  private ProbeReport analyse(CaptureAnalysis analysis) throws IOException {
    String destination = to;
    if (destination == null) {
      return all ? analysis.ofAll() : analysis.ofBusiest();
    }
    if (all) {
      throw new ParameterException(command.commandLine(), "give --to or --all, not both");
    }
    return analysis.of(ProbeCommand.checked(command, () -> FlowEndpoint.parseAddress(destination)));
  }
}
