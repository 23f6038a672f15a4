package org.evencast.wire;

import java.util.ArrayList;
import java.util.List;

/**
 * A page of recent files, by which a client names those whose every packet it lost. Names are not
 * checked here.
 */
public record FileList(long channelId, long epoch, List<Entry> entries) {
  /** What a page's entries may take, so that it fits a command with its signature. */
  public static final int ROOM = Norm.MAX_CONTROL - Statement.TRAILER - 24;

  private static final int STREAM = 1;
  private static final int ENTRIES = 2;
  private static final int FIRST = 1;
  private static final int LAST = 2;
  private static final int EXPIRED = 4;
  private static final int UNREADABLE = 8;
  private static final int WITHDRAWN = 16;

  /**
   * One file.
   *
   * @param first whether it is the first file of its object
   * @param last whether it is the last file of its object
   * @param unreadable whether the server has found that it cannot read its copy
   * @param withdrawn as in a bundle's index
   */
  public record Entry(
      long object,
      long file,
      boolean first,
      boolean last,
      String name,
      long size,
      boolean expired,
      boolean unreadable,
      boolean withdrawn) {
    /** A file that nobody has withdrawn. */
    public Entry(
        long object,
        long file,
        boolean first,
        boolean last,
        String name,
        long size,
        boolean expired,
        boolean unreadable) {
      this(object, file, first, last, name, size, expired, unreadable, false);
    }

    public Entry asUnreadable() {
      return new Entry(object, file, first, last, name, size, expired, true, withdrawn);
    }
  }

  /** Fills one page. */
  public static final class Builder {
    private final WireWriter entries = new WireWriter();
    private final NameCoder names = new NameCoder();
    private long object;
    private long file;
    private boolean full;

    public boolean isEmpty() {
      return entries.length() == 0;
    }

    /** Adds an entry, unless the page is full; then it takes no more. */
    public boolean add(Entry entry) {
      WireWriter coded = new WireWriter();
      coded.signed(entry.object - object).signed(entry.file - file).number(entry.size);
      coded.number(
          (entry.first ? FIRST : 0)
              | (entry.last ? LAST : 0)
              | (entry.expired ? EXPIRED : 0)
              | (entry.unreadable ? UNREADABLE : 0)
              | (entry.withdrawn ? WITHDRAWN : 0));
      names.write(coded, entry.name);
      full |= entries.length() + coded.length() > ROOM;
      if (!full) {
        entries.raw(coded.toBytes());
        object = entry.object;
        file = entry.file;
      }
      return !full;
    }

    public byte[] encode(long channelId, long epoch) {
      return Statement.finish(
          new WireWriter()
              .field(STREAM, new WireWriter().fixed(channelId, 8).number(epoch))
              .field(ENTRIES, entries));
    }
  }

  public static FileList decode(byte[] bytes) throws WireException {
    Fields fields = Statement.FILE_LIST.read(bytes);
    WireReader list = fields.get(ENTRIES);
    List<Entry> entries = new ArrayList<>();
    NameCoder names = new NameCoder();
    long object = 0;
    long file = 0;
    while (list.hasMore()) {
      object += list.signed();
      file += list.signed();
      if (object < 0 || file < object || file >= WireReader.MAX_NUMBER) {
        throw new WireException("a file list has a number out of range");
      }
      long size = list.number();
      long flags = list.number();
      boolean first = (flags & FIRST) != 0;
      boolean last = (flags & LAST) != 0;
      boolean expired = (flags & EXPIRED) != 0;
      entries.add(
          new Entry(
              object,
              file,
              first,
              last,
              names.read(list),
              size,
              expired,
              (flags & UNREADABLE) != 0,
              expired && (flags & WITHDRAWN) != 0));
    }
    WireReader stream = fields.get(STREAM);
    return new FileList(stream.fixed(8), stream.number(), entries);
  }
}
