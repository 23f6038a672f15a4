package org.evencast.client.publish;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.evencast.client.publish.Destinations.Refusal;
import org.evencast.client.settings.Handling.IfExists;
import org.evencast.common.files.Utf8Paths;
import org.jspecify.annotations.Nullable;

/** Finds the name for a file under {@code if-exists}. Another program may still take it first. */
final class NameChooser {
  private static final int MOST = 10_000;

  /** Names that are free on the disk, and promised to files of this station. */
  private final Set<Path> promised = new HashSet<>();

  private final Predicate<Path> isAwaited;

  NameChooser(Predicate<Path> isAwaited) {
    this.isAwaited = isAwaited;
  }

  /** The name to publish under, or null if the file that has it is to be kept. */
  @Nullable String choose(Path directory, String name, IfExists ifExists) throws Refusal {
    if (ifExists == IfExists.REPLACE) {
      return name;
    }
    // The number goes before the extension, by which consumers pick their files.
    int dot = name.lastIndexOf('.');
    int cut = dot > name.lastIndexOf('/') + 1 ? dot : name.length();
    for (int number = 0; number <= MOST; number++) {
      String candidate =
          number == 0 ? name : name.substring(0, cut) + "." + number + name.substring(cut);
      Destinations.check(candidate);
      Path target = Utf8Paths.resolve(directory, candidate);
      if (!Files.exists(target, NOFOLLOW_LINKS)
          && !isAwaited.test(target)
          && promised.add(target)) {
        return candidate;
      }
      if (ifExists == IfExists.KEEP) {
        return null;
      }
    }
    throw new Refusal("there are " + MOST + " numbered files of that name");
  }
}
