package org.evencast.wire;

import java.util.ArrayList;
import java.util.List;

/**
 * The head of a bundle: the files that follow it back to back, in the order of their numbers. The
 * bundle's hash covers them all. Names are not checked here.
 */
public record BundleIndex(List<Entry> entries) {
  public static final int MAX_FILES = 4096;

  /** The limit for a whole bundle, so that a client may hold one in memory. */
  public static final int MAX_BYTES = 4 << 20;

  /** No entry takes more than its name and this. */
  public static final int ENTRY_OVERHEAD = 40;

  private static final int EXPIRED = 1;
  private static final int WITHDRAWN = 2;

  /**
   * One file of a bundle.
   *
   * @param expired whether the server dropped it; then only its name and size travel
   * @param withdrawn whether it was dropped on an operator's order, and not for its age
   */
  public record Entry(
      String name, long size, long modifiedNs, long queuedUs, boolean expired, boolean withdrawn) {
    /** A file that nobody has withdrawn. */
    public Entry(String name, long size, long modifiedNs, long queuedUs, boolean expired) {
      this(name, size, modifiedNs, queuedUs, expired, false);
    }

    public Entry asExpired() {
      return new Entry(name, size, modifiedNs, queuedUs, true, false);
    }

    public Entry asWithdrawn() {
      return new Entry(name, size, modifiedNs, queuedUs, true, true);
    }

    /** The bytes that it takes in the bundle's body. */
    public long bodyBytes() {
      return expired ? 0 : size;
    }
  }

  /** The bytes of all the files that follow the index. */
  public long bodyBytes() {
    return entries.stream().mapToLong(Entry::bodyBytes).sum();
  }

  public byte[] encode() {
    WireWriter list = new WireWriter().number(entries.size());
    NameCoder names = new NameCoder();
    long modifiedNs = 0;
    long queuedUs = 0;
    for (Entry entry : entries) {
      names.write(list, entry.name);
      list.number((entry.expired ? EXPIRED : 0) | (entry.withdrawn ? WITHDRAWN : 0));
      list.number(entry.size);
      list.signed(entry.modifiedNs - modifiedNs).signed(entry.queuedUs - queuedUs);
      modifiedNs = entry.modifiedNs;
      queuedUs = entry.queuedUs;
    }
    return new WireWriter().fixed(Norm.FORMAT_VERSION, 1).counted(list.toBytes()).toBytes();
  }

  /** Reads the index of a whole bundle, whose body is then its last {@link #bodyBytes} bytes. */
  public static BundleIndex decode(byte[] bundle, int length) throws WireException {
    WireReader reader = new WireReader(bundle, 0, length);
    BundleIndex index = read(reader);
    long left = (long) length - reader.position();
    for (Entry entry : index.entries) {
      left -= entry.bodyBytes();
      if (left < 0) {
        break;
      }
    }
    if (left != 0) {
      throw new WireException("a bundle's index does not match its size");
    }
    return index;
  }

  /** Reads an index alone, as {@link #encode} wrote it. */
  public static BundleIndex read(WireReader reader) throws WireException {
    if (reader.octet() != Norm.FORMAT_VERSION) {
      throw new WireException("a bundle has a newer format: upgrade Evencast");
    }
    WireReader list = reader.counted();
    List<Entry> entries = new ArrayList<>();
    NameCoder names = new NameCoder();
    long modifiedNs = 0;
    long queuedUs = 0;
    for (int left = list.numberUpTo(MAX_FILES); left > 0; left--) {
      String name = names.read(list);
      long flags = list.number();
      boolean expired = (flags & EXPIRED) != 0;
      boolean withdrawn = expired && (flags & WITHDRAWN) != 0;
      long size = list.number();
      modifiedNs += list.signed();
      queuedUs += list.signed();
      entries.add(new Entry(name, size, modifiedNs, queuedUs, expired, withdrawn));
    }
    return new BundleIndex(entries);
  }
}
