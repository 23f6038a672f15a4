package org.evencast.dist;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.regex.Pattern;
import org.evencast.cli.command.Main;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.Model.CommandSpec;

class TarballTest {
  @TempDir static Path directory;

  private static Path prefix;
  private static Shell shell;

  @BeforeAll
  static void unpack() throws IOException {
    prefix = Files.createDirectory(directory.resolve("a prefix"));
    shell = new Shell(directory);
    shell.run(
        """
        tar -xzf '%s' --strip-components=1 -C 'a prefix'
        ln -s 'a prefix/bin/evencast' evencast
        """
            .formatted(System.getProperty("tarball")));
  }

  @Test
  @Tag("lab")
  void runsTheDemoOnNioWithThePortableKernel() throws IOException {
    String output =
        shell.run(
            """
            mkdir cargo
            head -c 3000000 /dev/urandom >cargo/$'M\\xc3\\xa9t\\xc3\\xa9o.bin'
            export JAVA_OPTS='-Devencast.transport=nio -Devencast.kernel=portable'
            JAVA_OPTS+=' -XX:TieredStopAtLevel=1 -Xlog:class+load:classes.log' ./evencast demo cargo
            """);

    assertThat(output).contains("portable");
    assertThat(Files.readString(directory.resolve("classes.log")))
        .contains(".NioDatagramChannel ")
        .doesNotContain(".EpollIoHandler ", ".VectorKernel ");
  }

  @ParameterizedTest
  @CsvSource({
    "absent, '', cannot find",
    "broken, exit 1, cannot run",
    "eight, 'echo openjdk version \\\"1.8.0_402\\\" >&2', is older than Java 17",
    "eleven, 'echo openjdk version \\\"11.0.22\\\" 2024-01-16 >&2', is older than Java 17",
  })
  void saysPlainlyThatJavaIsMissingOrOld(String home, String java, String message)
      throws IOException {
    if (!java.isEmpty()) {
      Path program = Files.createDirectories(directory.resolve(home + "/bin")).resolve("java");
      Files.writeString(program, "#!/bin/sh\n" + java + "\n");
      shell.run("chmod +x " + home + "/bin/java");
    }

    Shell.Result result = shell.attempt("JAVA_HOME=" + home + " ./evencast demo");

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.output()).hasLineCount(1).contains(message, "JAVA_HOME");
  }

  @Test
  void holdsTheNativeLibrariesOfBothArchitectures() throws IOException {
    assertThat(jarEntries())
        .contains(
            "META-INF/native/libnetty_transport_native_epoll_x86_64.so",
            "META-INF/native/libnetty_transport_native_epoll_aarch_64.so",
            "org/sqlite/native/Linux/x86_64/libsqlitejdbc.so",
            "org/sqlite/native/Linux/aarch64/libsqlitejdbc.so",
            "com/sun/jna/linux-x86-64/libjnidispatch.so",
            "com/sun/jna/linux-aarch64/libjnidispatch.so")
        .anyMatch(name -> name.startsWith("linux/amd64/libzstd-jni"))
        .anyMatch(name -> name.startsWith("linux/aarch64/libzstd-jni"));
  }

  @Test
  void theNoticeNamesExactlyTheDependencies() throws IOException {
    String notice = Files.readString(prefix.resolve("share/doc/evencast/NOTICE"));
    String dependencies = Files.readString(Path.of("target/dependencies.txt"));
    String artifact = "(?m)^ +([\\w.]+:[\\w.-]+)";

    assertThat(find(artifact, notice)).isNotEmpty().hasSameElementsAs(find(artifact, dependencies));
    assertThat(find("([\\w.-]+\\.txt)", notice))
        .hasSameElementsAs(List.of(prefix.resolve("share/doc/evencast/licenses").toFile().list()));
    assertThat(jarEntries())
        .contains("META-INF/LICENSE", "META-INF/NOTICE", "META-INF/licenses/netty.txt");
  }

  @Test
  @Tag("lab") // Needs groff.
  void everyCommandHasAManPageWithItsOptions() {
    for (CommandSpec command : Commands.tree(Main.commandLine().getCommandSpec())) {
      String page =
          shell.run(
              "zcat a*/share/man/man1/%s.1.gz | groff -man -ww -Tascii -P-cbou"
                  .formatted(command.qualifiedName("-")));

      assertThat(page).doesNotContain("warning:", "${", "%n", "%%");
      Commands.options(command).forEach(option -> assertThat(page).contains(option.names()));
    }
  }

  @Test
  void bashCompletesCommandsAndOptions() {
    String script =
        """
        set +e
        . a*/share/bash-completion/completions/evencast
        COMP_LINE='%s'; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        compopt() { :; } # The real one works only at a prompt.
        _complete_evencast
        echo "${COMPREPLY[@]}"
        """;

    assertThat(shell.run(script.formatted("evencast sub"))).isEqualTo("submit");
    assertThat(shell.run(script.formatted("evencast send --lin"))).isEqualTo("--linger");
  }

  @Test
  @Tag("lab") // Needs zsh.
  void zshCompletesCommandsOptionsAndFiles() throws IOException {
    Files.createFile(directory.resolve("station.toml"));
    Files.writeString(
        directory.resolve("type.zsh"),
        """
        zmodload zsh/zpty
        zpty user zsh -f
        zpty -w user 'fpath=($PWD/a*/share/zsh/site-functions $fpath); autoload compinit; compinit -uD'
        zpty -w user 'evencast() { echo "$@" >>typed }'
        zpty -w user $'evencast doc\\t--conf\\tstat\\t'
        zpty -w user $'evencast pro\\twat\\t--inter\\tlo'
        zpty -w user exit
        zpty -r user >/dev/null
        cat typed
        """);

    assertThat(shell.run("zsh -f type.zsh").lines())
        .containsExactly("doctor --config=station.toml", "probe watch --interface=lo");
  }

  private static List<String> find(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static List<String> jarEntries() throws IOException {
    try (JarFile jar = new JarFile(prefix.resolve("share/evencast/evencast.jar").toFile())) {
      return jar.stream().map(JarEntry::getName).toList();
    }
  }
}
