package org.evencast.cli.probe;

import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import org.evencast.common.files.DiskErrors;
import org.evencast.probe.report.ProbeReport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/** The forms in which a report is given. */
final class ReportOptions {
  @Option(names = "--json", description = "Print JSON instead of a table.")
  boolean json;

  @Option(names = "--svg", paramLabel = "FILE", description = "Also draw a plot in this file.")
  @Nullable Path svg;

  /** Returns the exit status. */
  int show(CommandSpec command, ProbeReport report) throws IOException {
    PrintWriter out = command.commandLine().getOut();
    out.print(json ? report.toJson() : report.toString());
    out.flush();
    if (svg != null) {
      try {
        report.saveSvg(svg);
      } catch (IOException e) {
        throw new IOException(DiskErrors.describe(svg, e), e);
      }
    }
    return 0;
  }
}
