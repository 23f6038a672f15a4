package org.evencast.dist;

import static java.util.stream.Collectors.joining;

import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/**
 * One command's page, in the macros of man(7). Picocli's own generator writes AsciiDoc, and
 * converting that would add JRuby to the build.
 */
final class ManPage {
  private static final String ENVIRONMENT =
      """
      .SH ENVIRONMENT
      .TP
      .B JAVA_HOME
      The Java to run, 17 or later. Without it, java is looked up on the PATH.
      .TP
      .B JAVA_OPTS
      Further flags for the JVM.
      .TP
      .B EVENCAST_LOG
      The log level: error, warn, info or debug.
      .SH FILES
      .TP
      .I /etc/evencast
      The configurations of the systemd units.
      .TP
      .I /var/lib/evencast
      Their state, inboxes and received files.
      .TP
      .I share/doc/evencast
      The manual, under the prefix that holds bin/evencast.
      """;

  private final StringBuilder roff = new StringBuilder();
  private final CommandSpec command;

  private ManPage(CommandSpec command) {
    this.command = command;
  }

  static String of(CommandSpec command, String version) {
    ManPage page = new ManPage(command);
    page.head(version);
    page.options();
    page.subcommands();
    page.footer();
    page.tail();
    return page.roff.toString();
  }

  private void head(String version) {
    String name = command.qualifiedName("-");
    line(".TH %s 1 \"\" \"Evencast %s\"".formatted(escape(name.toUpperCase(Locale.ROOT)), version));
    line(".nh\n.ad l");
    section("NAME", escape(name + " - " + Commands.summary(command)));
    Help help = new Help(command, Help.defaultColorScheme(Help.Ansi.OFF));
    section("SYNOPSIS", escape(Commands.prose(help.synopsis(0))));
    section("DESCRIPTION", escape(Commands.prose(command.usageMessage().description())));
  }

  private void options() {
    line(".SH OPTIONS");
    for (PositionalParamSpec parameter : command.positionalParameters()) {
      item(italic(parameter.paramLabel()), Commands.description(parameter));
    }
    for (OptionSpec option : Commands.options(command)) {
      String names = Stream.of(option.names()).map(ManPage::bold).collect(joining(", "));
      String value = option.arity().max() == 0 ? "" : " " + italic(option.paramLabel());
      item(names + value, Commands.description(option));
    }
  }

  private void subcommands() {
    if (!Commands.children(command).isEmpty()) {
      line(".SH COMMANDS");
      Commands.children(command).forEach(child -> item(link(child), Commands.summary(child) + "."));
    }
  }

  /** A footer is laid out by hand: notes, and indented examples under a heading. */
  private void footer() {
    String footer =
        Commands.text(command.usageMessage().footerHeading())
            + Commands.text(command.usageMessage().footer());
    if (!footer.isBlank()) {
      String body = footer.strip().replaceFirst("^Examples?:\n", "");
      section("EXAMPLES", ".nf\n" + escape(body) + "\n.fi");
    }
  }

  private void tail() {
    section("EXIT STATUS", "0 when done, 1 on failure, 2 for bad usage or configuration.");
    if (command.parent() == null) {
      roff.append(ENVIRONMENT);
    } else {
      section("SEE ALSO", link(command.parent()));
    }
  }

  private void section(String title, String body) {
    line(".SH " + title + "\n" + body);
  }

  private void item(String tag, String text) {
    line(".TP\n" + tag + "\n" + escape(text));
  }

  private void line(String text) {
    roff.append(text).append('\n');
  }

  private static String link(CommandSpec command) {
    return bold(command.qualifiedName("-")) + "(1)";
  }

  private static String bold(String text) {
    return "\\fB" + escape(text) + "\\fR";
  }

  private static String italic(String text) {
    return "\\fI" + escape(text) + "\\fR";
  }

  /** Keeps groff from reading a line as a request, and from making examples unfit to paste. */
  private static String escape(String text) {
    return text.replace("\\", "\\e")
        .replace("-", "\\-")
        .replace("'", "\\(aq")
        .replace("~", "\\(ti")
        .replaceAll("(?m)^\\.", "\\\\&.");
  }
}
