package org.evencast.server.intake;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OriginalsTest {
  private final Queue<Runnable> janitor = new ArrayDeque<>();
  private final Originals originals = new Originals(janitor::add, Runnable::run);
  @TempDir Path store;

  @Test
  void aBundlesFilesWaitUntilTheInboxIsEmpty() throws IOException {
    originals.removeFromStore(take(1));
    runJanitor();
    assertThat(store.resolve("1/a")).exists();

    originals.resume();
    runJanitor();
    assertThat(store).isEmptyDirectory();
  }

  @Test
  void anEndlessFloodCannotPileThemUp() throws IOException {
    int most = Originals.MOST_WAITING_BUNDLES;
    for (int id = 1; id <= 2 * most; id++) {
      originals.removeFromStore(take(id));
    }
    assertThat(store.toFile().list()).hasSize(most);

    runJanitor();
    assertThat(store).isEmptyDirectory();
    originals.removeFromStore(take(0));
    assertThat(store.resolve("0/a")).as("there is room to wait again").exists();
  }

  @Test
  void aStopLeavesNoneBehind() throws IOException {
    originals.removeFromStore(take(1));
    originals.resume();
    originals.removeFromStore(take(2));

    assertThat(originals.close()).isDone();
    assertThat(store).isEmptyDirectory();
  }

  private TakenFiles take(int id) throws IOException {
    Path directory = Files.createDirectory(store.resolve(String.valueOf(id)));
    List<String> names = List.of("a", "b");
    for (String name : names) {
      Files.createFile(directory.resolve(name));
    }
    return new TakenFiles(id, directory, names, 0);
  }

  private void runJanitor() {
    while (!janitor.isEmpty()) {
      janitor.remove().run();
    }
  }
}
