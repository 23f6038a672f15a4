package org.evencast.cli.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private final StringWriter terminal = new StringWriter();
  private final Progress progress = new Progress(new PrintWriter(terminal), true);

  @Test
  void erasesNoLineOfTheLog() {
    progress.show(List.of("north 10%", "south 10%"));
    Progress.above(() -> terminal.write("missed a file\n"));
    progress.show(List.of("north 20%", "south 20%"));
    progress.keep();
    Progress.above(() -> terminal.write("stopped\n"));

    assertThat(screen()).containsExactly("missed a file", "north 20%", "south 20%", "stopped");
  }

  /** The lines that are left, given that each move up erases one. */
  private List<String> screen() {
    List<String> lines = new ArrayList<>();
    for (String part : terminal.toString().replace("\r\033[K", "").split("(?<=\n|\033\\[A)", -1)) {
      if (part.equals("\033[A")) {
        lines.remove(lines.size() - 1);
      } else if (!part.isEmpty()) {
        lines.add(part.strip());
      }
    }
    return lines;
  }
}
