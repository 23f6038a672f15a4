package org.evencast.api;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.evencast.client.settings.ClientSettings;
import org.evencast.common.config.ConfigException;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.config.Section;
import org.evencast.common.files.IoCall;
import org.evencast.server.settings.ServerConfig;

/** Where a sender or receiver finds its settings. They are read and checked at each use. */
public final class Settings {
  private final Supplier<Section> forSender;
  private final Supplier<Section> forReceiver;

  /** Puts a fault's place in the terms in which the settings were given. */
  private final UnaryOperator<String> reword;

  private Settings(
      Supplier<Section> forSender, Supplier<Section> forReceiver, UnaryOperator<String> reword) {
    this.forSender = forSender;
    this.forReceiver = forReceiver;
    this.reword = reword;
  }

  /** A server.toml or client.toml. Relative paths in it start at the file. */
  public static Settings fromFile(Path file) {
    Supplier<Section> load = () -> ConfigFile.load(file);
    return new Settings(load, load, message -> message);
  }

  /** The text of a server.toml or client.toml. Relative paths in it start at {@code directory}. */
  public static Settings fromText(String toml, Path directory) {
    Path file = standIn(directory);
    Supplier<Section> parse = () -> ConfigFile.parse(toml, file);
    return new Settings(
        parse, parse, message -> message.replace(file + ": ", "").replace(file + ":", "line "));
  }

  /**
   * One channel on one group, as in {@code
   * evencast://239.255.77.2:4701/news?interface=eth0&rate=50M}. The same URI serves both ends,
   * which keep their state and files below {@code directory}.
   *
   * @throws SettingsException if it is not such a URI, or has an unknown key
   */
  public static Settings fromUri(URI uri, Path directory) {
    ChannelUri channel = ChannelUri.parse(uri);
    Path file = standIn(directory);
    return new Settings(
        () -> ConfigFile.parse(channel.serverToml(), file),
        () -> ConfigFile.parse(channel.clientToml(), file),
        message ->
            message.startsWith(file + ":")
                ? uri + message.substring(file.toString().length()).replaceFirst("^:\\d+", "")
                : message);
  }

  ServerConfig server() {
    return read(forSender, ServerConfig::read);
  }

  ClientSettings client() {
    return read(forReceiver, ClientSettings::read);
  }

  /** Some faults show only when a daemon starts, such as a segment that does not fit the MTU. */
  static <T> T checked(IoCall<T> step) throws IOException {
    try {
      return step.run();
    } catch (ConfigException e) {
      throw new SettingsException(String.valueOf(e.getMessage()), e);
    }
  }

  static void requireLive(List<String> keysNeedingRestart) {
    if (!keysNeedingRestart.isEmpty()) {
      throw new SettingsException(
          "a restart is needed to change " + String.join(", ", keysNeedingRestart));
    }
  }

  private <T> T read(Supplier<Section> source, Function<Section, T> reader) {
    try {
      return reader.apply(source.get());
    } catch (ConfigException e) {
      throw new SettingsException(reword.apply(String.valueOf(e.getMessage())), e);
    }
  }

  /** The file that text is taken for. It is never opened. */
  private static Path standIn(Path directory) {
    return directory.resolve("(settings)");
  }
}
