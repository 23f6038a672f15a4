package org.evencast.bench.histories;

import java.nio.file.attribute.FileTime;
import java.util.HashSet;
import java.util.Set;

/** One version of one name, as a producer has written it. */
final class Product {
  /** A ledger and a listing tell products apart by this, so no two have the same. */
  record Key(String channel, String name, long size) {}

  final Key key;
  final byte[] content;

  /** Later versions have higher ones. */
  final int serial;

  /** When its producer began to write it. No station can have had it before. */
  long writtenNs;

  /** The modification times that it has had in an inbox. */
  final Set<FileTime> modified = new HashSet<>();

  /** False once it may be gone through no fault of the server's, as when a backup lacks it. */
  boolean owed = true;

  /** Whether the server has lost its record of sending it. */
  boolean mayRepeat;

  /**
   * Whether the disk has lost some of it that its producer had not flushed. Nobody can have it
   * then.
   */
  boolean damaged;

  Product(String channel, String name, byte[] content, int serial) {
    key = new Key(channel, name, content.length);
    this.content = content;
    this.serial = serial;
  }

  boolean isVersionOf(Product other) {
    return key.channel.equals(other.key.channel) && key.name.equals(other.key.name);
  }

  @Override
  public String toString() {
    return key.channel + "/" + key.name + " of " + key.size + " bytes";
  }
}
