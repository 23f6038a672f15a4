package org.evencast.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import java.nio.file.FileSystemException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.evencast.api.SettingsException;
import org.evencast.cli.cluster.HandoverCommand;
import org.evencast.cli.cluster.MoveStateCommand;
import org.evencast.cli.files.FilesCommand;
import org.evencast.cli.files.RefetchCommand;
import org.evencast.cli.outbox.OutboxCommand;
import org.evencast.cli.probe.ProbeCommand;
import org.evencast.cli.process.Logging;
import org.evencast.cli.process.NativeLibraries;
import org.evencast.cli.process.ProcessLifetime;
import org.evencast.cli.process.VectorModule;
import org.evencast.cli.queue.QueueCommand;
import org.evencast.cli.report.ReportCommand;
import org.evencast.common.config.ConfigException;
import org.evencast.common.net.Addresses;
import org.evencast.common.net.GroupAddress;
import org.evencast.common.units.ByteSize;
import org.evencast.common.units.Durations;
import org.evencast.common.units.Rate;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ParameterException;

/** The root command. It exits with 0 when done, 1 on failure and 2 for bad usage or settings. */
@Command(
    name = "evencast",
    description = "Delivers files to many sites over evenly paced, FEC-coded IP multicast.",
    mixinStandardHelpOptions = true,
    scope = CommandLine.ScopeType.INHERIT,
    versionProvider = Main.Version.class)
public final class Main {
  private static final List<Class<?>> SUBCOMMANDS =
      List.of(
          ServerCommand.class,
          SendCommand.class,
          SubmitCommand.class,
          DemoCommand.class,
          ClientCommand.class,
          ReceiveCommand.class,
          RelayCommand.class,
          StatusCommand.class,
          CheckCommand.class,
          ReloadCommand.class,
          QueueCommand.class,
          HandoverCommand.class,
          MoveStateCommand.class,
          DoctorCommand.class,
          ProbeCommand.class,
          ImportTellicastCommand.class,
          FilesCommand.class,
          ReportCommand.class,
          RefetchCommand.class,
          OutboxCommand.class,
          KeygenCommand.class,
          CommandLine.HelpCommand.class);

  private Main() {}

  public static void main(String[] args) {
    NativeLibraries.prepare();
    VectorModule.load();
    ProcessLifetime.stopOnUncaughtExceptions();
    // Names are UTF-8 in any locale, and unlike System.out this shows when a pipe has closed.
    PrintWriter out = new PrintWriter(new FileOutputStream(FileDescriptor.out), true, UTF_8);
    int status = commandLine(args).setOut(out).execute(args);
    out.flush();
    ProcessLifetime.exit(status);
  }

  /**
   * The command, ready to execute, with no effect on the process. If the arguments name a
   * subcommand it has only that, since reflection over all of them slows each start.
   */
  public static CommandLine commandLine(String... args) {
    CommandLine line = new CommandLine(new Main());
    List<Class<?>> named =
        SUBCOMMANDS.stream()
            .filter(type -> args.length > 0 && type != CommandLine.HelpCommand.class)
            .filter(type -> type.getAnnotation(Command.class).name().equals(args[0]))
            .toList();
    (named.isEmpty() ? SUBCOMMANDS : named).forEach(line::addSubcommand);
    convert(line, Rate.class, Rate::parse);
    convert(line, ByteSize.class, ByteSize::parse);
    convert(line, Duration.class, Durations::parse);
    convert(line, GroupAddress.class, GroupAddress::parse);
    convert(line, InetSocketAddress.class, Addresses::parseUnicast);
    return line.setCaseInsensitiveEnumValuesAllowed(true)
        .setExpandAtFiles(false) // A file's name may begin with @.
        .setParameterExceptionHandler((e, given) -> badUsage(e))
        .setExecutionExceptionHandler((e, command, parsed) -> failed(e, command));
  }

  private static <T> void convert(CommandLine line, Class<T> type, Function<String, T> parser) {
    line.registerConverter(
        type,
        text -> {
          try {
            return parser.apply(text);
          } catch (IllegalArgumentException e) {
            throw new CommandLine.TypeConversionException(e.getMessage());
          }
        });
  }

  private static int badUsage(ParameterException e) {
    CommandLine command = e.getCommandLine();
    String hint = "see '" + command.getCommandSpec().qualifiedName() + " --help'";
    if (e instanceof CommandLine.UnmatchedArgumentException unmatched
        && !unmatched.getSuggestions().isEmpty()) {
      hint = "did you mean " + String.join(" or ", unmatched.getSuggestions()) + "?";
    }
    complain(command, e.getMessage() + " (" + hint + ")");
    return ExitCode.USAGE;
  }

  private static int failed(Exception e, CommandLine command) {
    LoggerFactory.getLogger(Main.class).debug("The command failed", e);
    // The message of a file system's exception may be no more than a path.
    boolean bare =
        e.getMessage() == null || (e instanceof FileSystemException f && f.getReason() == null);
    complain(command, bare ? e.toString() : String.valueOf(e.getMessage()));
    return e instanceof ConfigException || e instanceof SettingsException
        ? ExitCode.USAGE
        : ExitCode.SOFTWARE;
  }

  private static void complain(CommandLine command, String message) {
    command.getErr().println("evencast: " + Logging.escape(message));
    command.getErr().flush();
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"evencast " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }
}
