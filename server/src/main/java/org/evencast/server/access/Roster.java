package org.evencast.server.access;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.FileNames;
import org.evencast.common.keys.Identity;
import org.evencast.common.keys.KeyFiles;
import org.evencast.common.keys.KeyType;

/**
 * The stations that are entitled to a channel, read from one file or from a directory's .pub files.
 *
 * @param names what the operator calls each station, by its key's id
 * @param faults the lines and files that could not be read, which entitle nobody
 */
public record Roster(Set<Identity> stations, Map<Long, String> names, List<String> faults) {
  /** As many as a channel can take reports from. */
  public static final int MAX_STATIONS = 20_000;

  private static final int MAX_FAULTS = 100;
  private static final int LONGEST_NAME = 64;

  public static Roster read(Path path) throws IOException {
    Map<Long, Identity> stations = new LinkedHashMap<>();
    Map<Long, String> names = new LinkedHashMap<>();
    List<String> faults = new ArrayList<>();
    Consumer<String> note =
        fault -> {
          if (faults.size() < MAX_FAULTS) {
            faults.add(fault);
          }
        };
    for (Path file : files(path)) {
      try {
        Map<Identity, String> remarks = KeyFiles.readRemarked(file, KeyType.STATION, note);
        boolean ownFile = remarks.size() == 1 && !file.equals(path);
        remarks.forEach(
            (key, remark) -> names.putIfAbsent(key.id(), name(key, ownFile ? stem(file) : remark)));
        for (Identity station : remarks.keySet()) {
          if (!stations.computeIfAbsent(station.id(), id -> station).equals(station)) {
            note.accept(file + ": two keys have the id " + station + "; make one of them anew");
          }
        }
      } catch (IOException e) {
        if (file.equals(path)) {
          throw e;
        }
        note.accept(DiskErrors.describe(file, e));
      }
      if (stations.size() > MAX_STATIONS) {
        throw new IOException("a channel has at most " + MAX_STATIONS + " stations");
      }
    }
    return new Roster(new LinkedHashSet<>(stations.values()), names, faults);
  }

  private static String stem(Path file) {
    return file.getFileName().toString().replaceFirst("(?i)\\.pub$", "");
  }

  private static String name(Identity key, String label) {
    return label.isEmpty()
        ? key.toString()
        : FileNames.printable(label.substring(0, Math.min(label.length(), LONGEST_NAME)));
  }

  /** A value that changes when the roster may have, and costs less than reading it. */
  public static long stamp(Path path) throws IOException {
    long stamp = 0;
    for (Path file : files(path)) {
      stamp = 31 * stamp + file.hashCode();
      try {
        BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
        stamp = 31 * stamp + Objects.hash(now.lastModifiedTime(), now.size(), now.fileKey());
      } catch (IOException e) {
        stamp++; // Reading it will say why.
      }
    }
    return stamp;
  }

  private static List<Path> files(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      return List.of(path);
    }
    try (Stream<Path> all = Files.list(path)) {
      return all.filter(file -> file.getFileName().toString().matches("(?i)[^.].*\\.pub"))
          .sorted()
          .toList();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }
}
