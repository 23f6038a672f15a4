package org.evencast.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What an object is: the content of its INFO. The name is not checked here.
 *
 * @param name the file's relative name; empty for a bundle
 * @param size the bytes that travel
 * @param hash of the whole file or bundle, before any compression; null from a stock NORM sender
 * @param modifiedNs the file's modification time since 1970; 0 where unknown
 * @param queuedUs when it was queued, since 1970, strictly rising on one server: of two versions of
 *     a name, the later one wins. 0 from a stock NORM sender
 * @param position the object's number and that of its first file
 * @param files how many files it holds
 * @param aheadUs by how much its queue times are ahead of the time of day. They never go back, so
 *     they are ahead after a clock has been set back
 * @param expandedSize if the object is a zstd frame, the size of the file or bundle in it; else 0.
 *     A station that does not know of this finds the hash wrong, and so cannot publish the frame
 * @param resent whether an operator has had it sent once more, so that it is no duplicate
 */
public record Description(
    String name,
    long size,
    @Nullable Sha256 hash,
    long modifiedNs,
    long queuedUs,
    long channelId,
    long epoch,
    Position position,
    int files,
    long aheadUs,
    long expandedSize,
    boolean resent) {
  /** What a segment keeps free after the name for all fields, the signature included. */
  public static final int FIELD_ROOM = 192;

  private static final int SIZE = 1;
  private static final int HASH = 2;
  private static final int MODIFIED = 3;
  private static final int QUEUED = 4;
  private static final int PLACE = 5;
  private static final int AHEAD = 6;
  private static final int EXPANDED_SIZE = 7;
  private static final int RESENT = 8;

  /** Describes an object that is sent for the first time. */
  public Description(
      String name,
      long size,
      @Nullable Sha256 hash,
      long modifiedNs,
      long queuedUs,
      long channelId,
      long epoch,
      Position position,
      int files,
      long aheadUs,
      long expandedSize) {
    this(
        name,
        size,
        hash,
        modifiedNs,
        queuedUs,
        channelId,
        epoch,
        position,
        files,
        aheadUs,
        expandedSize,
        false);
  }

  /** Describes an object that is not compressed. */
  public Description(
      String name,
      long size,
      @Nullable Sha256 hash,
      long modifiedNs,
      long queuedUs,
      long channelId,
      long epoch,
      Position position,
      int files,
      long aheadUs) {
    this(name, size, hash, modifiedNs, queuedUs, channelId, epoch, position, files, aheadUs, 0);
  }

  /** The longest name, in UTF-8 bytes, that travels with this segment size. */
  public static int maxNameBytes(int segmentSize) {
    return segmentSize - FIELD_ROOM;
  }

  public boolean isBundle() {
    return name.isEmpty() && hash != null;
  }

  public boolean isCompressed() {
    return expandedSize > 0;
  }

  /** The size of the file or bundle itself, which is the one that users see. */
  public long originalSize() {
    return isCompressed() ? expandedSize : size;
  }

  /** What it takes in a station's staging, where a frame lies beside what it expands to. */
  public long stagingBytes() {
    return size + expandedSize;
  }

  /** The position after this object. */
  public Position end() {
    return new Position(position.object() + 1, position.file() + files);
  }

  public byte[] encode() {
    WireWriter writer = new WireWriter().raw(name.getBytes(UTF_8)).fixed(0, 1).field(SIZE, size);
    if (hash != null) {
      writer.field(HASH, hash.bytes());
    }
    if (aheadUs != 0) {
      writer.field(AHEAD, aheadUs);
    }
    if (isCompressed()) {
      writer.field(EXPANDED_SIZE, expandedSize);
    }
    if (resent) {
      writer.field(RESENT);
    }
    WireWriter place = new WireWriter().fixed(channelId, 8).number(epoch);
    return Statement.finish(
        writer
            .field(MODIFIED, new WireWriter().signed(modifiedNs))
            .field(QUEUED, queuedUs)
            .field(PLACE, position.write(place).number(files)));
  }

  public static Description decode(byte[] info) throws WireException {
    Fields fields = Statement.DESCRIPTION.read(info);
    WireReader hash = fields.find(HASH);
    WireReader place = fields.get(PLACE);
    Description description =
        new Description(
            name(info),
            fields.get(SIZE).number(),
            hash == null ? null : Sha256.of(hash.raw(Sha256.BYTES)),
            fields.get(MODIFIED).signed(),
            fields.get(QUEUED).number(),
            place.fixed(8),
            place.number(),
            Position.read(place),
            place.numberUpTo(BundleIndex.MAX_FILES),
            fields.has(AHEAD) ? fields.get(AHEAD).number() : 0,
            fields.has(EXPANDED_SIZE) ? fields.get(EXPANDED_SIZE).number() : 0,
            fields.has(RESENT));
    if (description.files == 0 || (description.files > 1 && !description.isBundle())) {
      throw new WireException("a description has a wrong count of files");
    }
    return description;
  }

  /** Describes an object of a stock NORM sender, whose INFO is a bare name. */
  public static Description ofStock(byte[] info, long size, long object) throws WireException {
    return new Description(name(info), size, null, 0, 0, 0, 0, new Position(object, object), 1, 0);
  }

  private static String name(byte[] info) throws WireException {
    return WireReader.utf8(Arrays.copyOf(info, nameLength(info)));
  }

  static int nameLength(byte[] info) {
    int length = 0;
    while (length < info.length && info[length] != 0) {
      length++;
    }
    return length;
  }
}
