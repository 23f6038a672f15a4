package org.evencast.cli.files;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.StringJoiner;
import org.evencast.common.files.FileNames;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Durations;
import org.jspecify.annotations.Nullable;

/** The ways to print files. Each method returns whole lines. A sender chose the names in them. */
enum Format {
  TABLE,
  JSON,
  CSV;

  private static final String COLUMNS = "%-20s  %-10s  %-12s  %9s  %9s  %s\n";
  private static final String[] SUM_FIELDS = {"state", "files", "bytes"};
  private static final String[] CHANNEL_SUM_FIELDS = {"channel", "state", "files", "bytes"};

  String header() {
    return switch (this) {
      case TABLE -> COLUMNS.formatted("TIME", "STATE", "CHANNEL", "SIZE", "LATENCY", "NAME");
      case JSON -> "";
      case CSV -> Csv.line(FileLine.FIELDS);
    };
  }

  String line(FileLine line) {
    return switch (this) {
      case TABLE -> tableLine(line);
      case JSON -> json(FileLine.FIELDS, line.values());
      case CSV -> Csv.line(line.values());
    };
  }

  String sums(Sums sums) {
    StringBuilder text = new StringBuilder(this == CSV ? Csv.line(SUM_FIELDS) : "");
    sums.byState().forEach((state, sum) -> text.append(sumLine(state, sum)));
    return text.append(this == TABLE ? sumLine("total", sums.total()) : "").toString();
  }

  String sumsByChannel(Sums sums) {
    StringBuilder text = new StringBuilder(this == CSV ? Csv.line(CHANNEL_SUM_FIELDS) : "");
    sums.byChannel()
        .forEach(
            (channel, own) ->
                own.byState()
                    .forEach((state, sum) -> text.append(channelSumLine(channel, state, sum))));
    return text.append(this == TABLE ? channelSumLine("", "total", sums.total()) : "").toString();
  }

  private String channelSumLine(String channel, String state, Sums.Sum sum) {
    Object[] values = {channel, state, sum.files(), sum.bytes()};
    return switch (this) {
      case TABLE ->
          sumLine(state, sum).isEmpty()
              ? ""
              : "%-12s  %s".formatted(FileNames.printable(channel), sumLine(state, sum));
      case JSON -> json(CHANNEL_SUM_FIELDS, values);
      case CSV -> Csv.line(values);
    };
  }

  private String sumLine(String state, Sums.Sum sum) {
    Object[] values = {state, sum.files(), sum.bytes()};
    return switch (this) {
      case TABLE ->
          sum.files() == 0 && !state.equals("total")
              ? ""
              : "%-10s  %12s %-5s  %9s\n"
                  .formatted(state, sum.files(), noun(sum.files()), size(sum.bytes()));
      case JSON -> json(SUM_FIELDS, values);
      case CSV -> Csv.line(values);
    };
  }

  static String count(long files) {
    return files + " " + noun(files);
  }

  private static String noun(long files) {
    return files == 1 ? "file" : "files";
  }

  /** A sum of forged sizes may overflow. */
  private static String size(long bytes) {
    return bytes < 0 ? "-" : new ByteSize(bytes).toString();
  }

  private static String tableLine(FileLine line) {
    String name =
        line.name() == null
            ? line.count() == 0
                ? "[any number of files]"
                : "[" + count(line.count()) + ", not named]"
            : FileNames.printable(line.name());
    Long latencyMs = line.latencyMs();
    return COLUMNS.formatted(
        line.time().truncatedTo(ChronoUnit.SECONDS),
        line.state(),
        FileNames.printable(line.channel()),
        line.name() == null ? "-" : size(line.size()),
        // The clocks of the two ends may disagree.
        latencyMs == null || latencyMs < 0 ? "-" : Durations.format(Duration.ofMillis(latencyMs)),
        line.cause() == null ? name : name + "  (" + FileNames.printable(line.cause()) + ")");
  }

  private static String json(String[] fields, @Nullable Object[] values) {
    StringJoiner object = new StringJoiner(",", "{", "}\n");
    for (int i = 0; i < fields.length; i++) {
      String value =
          values[i] instanceof String text
              ? '"' + new String(JsonStringEncoder.getInstance().quoteAsString(text)) + '"'
              : String.valueOf(values[i]);
      object.add('"' + fields[i] + "\":" + value);
    }
    return object.toString();
  }
}
