package org.evencast.cli.command;

import static org.evencast.cli.command.SendCommand.require;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.evencast.common.units.Durations;
import org.evencast.server.core.Protection;
import org.evencast.server.intake.FileArguments;
import org.evencast.server.oneoff.PermissionListWriter;
import org.evencast.server.settings.ChannelAccess;
import org.evencast.server.settings.Coding;
import org.evencast.server.settings.Destination;
import org.evencast.server.settings.LinkConfig;
import org.evencast.server.settings.SegmentSize;
import picocli.CommandLine.Option;

/** The options of {@code send} that say how files are packed, cut and protected. */
final class ContentOptions {
  @Option(
      names = "--parity",
      paramLabel = "SHARE",
      defaultValue = "auto",
      description = "Parity sent unasked, as in 10%% (default: auto).")
  private String parity;

  @Option(
      names = "--survive-loss",
      paramLabel = "SHARE",
      defaultValue = "0%",
      description = "Loss to cover for receivers with no return path.")
  private String surviveLoss;

  @Option(
      names = "--survive-outage",
      paramLabel = "TIME",
      defaultValue = "0s",
      description = "An outage to cover for them too.")
  private Duration surviveOutage;

  @Option(
      names = "--profile",
      paramLabel = "NAME",
      defaultValue = "evencast",
      description = "'norm' for plain NORM receivers.")
  private Coding.Profile profile;

  @Option(
      names = "--segment-size",
      paramLabel = "BYTES",
      description = "The content of each packet; 'auto' fills the MTU (default: 1280).")
  private String segmentSize = Integer.toString(Coding.DEFAULT_SEGMENT);

  @Option(
      names = "--compress",
      description =
          "Send with zstd what gains by it. The compressed copies wait in the temporary directory.")
  private boolean compress;

  @Option(
      names = "--preserve",
      description = "Keep permissions, without set-id and sticky bits, and empty directories.")
  private boolean preserve;

  FileArguments find(List<Path> paths) throws IOException {
    return FileArguments.find(paths, preserve);
  }

  /** All that is to travel. Some of it may be written to the scratch directory. */
  List<FileArguments.File> files(FileArguments sources, Path scratch) throws IOException {
    return preserve ? PermissionListWriter.prependTo(sources, scratch) : sources.files();
  }

  /** Throws an {@link IllegalArgumentException} whose message is for the user. */
  Coding coding(LinkConfig link, Destination destination) {
    require(
        surviveOutage.compareTo(Coding.LONGEST_OUTAGE) <= 0,
        "--survive-outage must be at most " + Durations.format(Coding.LONGEST_OUTAGE));
    boolean stock = profile == Coding.Profile.NORM;
    require(
        !stock || surviveOutage.isZero(), "plain NORM receivers cannot follow --survive-outage");
    require(!stock || !compress, "plain NORM receivers cannot follow --compress");
    require(!stock || !preserve, "plain NORM receivers cannot follow --preserve");
    Protection protection =
        new Protection(
            Coding.parseParity(parity).orElse(null),
            Coding.parseLoss(surviveLoss),
            surviveOutage.toNanos());
    return new Coding(
        link.segmentSize(segmentSize(), destination, ChannelAccess.OPEN),
        Coding.blockLengthFor(protection),
        protection,
        stock,
        compress);
  }

  private SegmentSize segmentSize() {
    try {
      return SegmentSize.parse(segmentSize);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("--segment-size: " + e.getMessage(), e);
    }
  }
}
