package org.evencast.client.ledger;

import java.util.ArrayList;
import java.util.List;
import org.evencast.wire.Description;
import org.evencast.wire.FileList;
import org.evencast.wire.Lineage;
import org.evencast.wire.Position;
import org.evencast.wire.Sha256;
import org.evencast.wire.Status;
import org.evencast.wire.StreamId;

/** What a server has sent, in the forms in which a client hears of it. */
final class SentStream {
  static final StreamId ID = new StreamId("centre", "seviri", 7);

  private static final Sha256 HASH = Sha256.of(new byte[32]);

  private final List<Position> starts = new ArrayList<>(List.of(Position.START));
  private final List<String> names = new ArrayList<>();

  /** Sends one object and returns its number. */
  int send(String... files) {
    names.addAll(List.of(files));
    starts.add(new Position(starts.size(), names.size()));
    return starts.size() - 2;
  }

  /** Sends one object whose files are named after their numbers. */
  int send(int files) {
    String[] bundle = new String[files];
    for (int i = 0; i < files; i++) {
      bundle[i] = "H-000-MSG3__-MSG3________-IR_039___-" + (names.size() + i) + "-202501252230-C_";
    }
    return send(bundle);
  }

  int objects() {
    return starts.size() - 1;
  }

  int files() {
    return names.size();
  }

  String name(long file) {
    return names.get((int) file);
  }

  Position start(long object) {
    return starts.get((int) object);
  }

  Status status(int retained) {
    Position next = start(objects());
    return new Status(ID, next, next, start(retained), List.of(), false, null, null, Lineage.NONE);
  }

  Description description(int object) {
    Position at = start(object);
    int files = (int) (start(object + 1).file() - at.file());
    String name = files > 1 ? "" : name(at.file());
    return new Description(
        name, 10, HASH, 0, at.file() + 1, ID.channelId(), ID.epoch(), at, files, 0);
  }

  List<Arrival> arrivals(int object) {
    List<Arrival> arrivals = new ArrayList<>();
    for (long file = start(object).file(); file < start(object + 1).file(); file++) {
      arrivals.add(Arrival.file(name(file), 10, file + 1, "/srv/incoming"));
    }
    return arrivals;
  }

  FileList list(int fromFile, int toFile) {
    List<FileList.Entry> entries = new ArrayList<>();
    int object = 0;
    for (int file = fromFile; file < toFile; file++) {
      while (start(object + 1).file() <= file) {
        object++;
      }
      boolean first = start(object).file() == file;
      boolean last = start(object + 1).file() == file + 1;
      entries.add(new FileList.Entry(object, file, first, last, name(file), 10, false, false));
    }
    return new FileList(ID.channelId(), ID.epoch(), entries);
  }
}
