package org.evencast.bench.simhost;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.BucketException;
import org.jspecify.annotations.Nullable;

/** An object store in memory. */
public final class SimBucket {
  /** A larger object goes in parts, which stay if its writer dies. */
  private static final int PART_BYTES = 200_000;

  public final ServerFaults faults;
  public long fullUntilNs;

  private final NavigableMap<String, byte[]> objects = new TreeMap<>();
  private final List<Bucket.Upload> uploads = new ArrayList<>();
  private final Set<String> everHeld = new HashSet<>();
  private long uploadIds;

  public SimBucket(World world) {
    faults = new ServerFaults(world);
  }

  /** The keys of all objects and unfinished uploads. */
  public List<String> keys() {
    return Stream.concat(objects.keySet().stream(), uploads.stream().map(Bucket.Upload::key))
        .toList();
  }

  /** Null if there is no such object. */
  public byte @Nullable [] content(String key) {
    return objects.get(key);
  }

  public boolean hasEverHeld(String key, byte[] content) {
    return everHeld.contains(fingerprint(key, content));
  }

  public Bucket.Upload beginUpload(String key) {
    Bucket.Upload upload = new Bucket.Upload(key, Long.toString(++uploadIds));
    uploads.add(upload);
    return upload;
  }

  public Bucket clientOf(SimProcess process) {
    return new BucketClient(process);
  }

  private static String fingerprint(String key, byte[] content) {
    return key + " " + content.length + " " + Arrays.hashCode(content);
  }

  private final class BucketClient implements Bucket {
    private final SimProcess process;

    BucketClient(SimProcess process) {
      this.process = process;
    }

    @Override
    public void put(String key, long size, Map<String, String> metadata, Source source)
        throws IOException {
      reach(true);
      if (process.ownTimeNs() < fullUntilNs) {
        throw new BucketException("it is full", null);
      }
      byte[] content = new byte[(int) size];
      for (int at = 0; at < size; at += PART_BYTES) {
        source.read(at, content, at, (int) Math.min(PART_BYTES, size - at));
      }
      if (size > PART_BYTES) {
        Upload upload = beginUpload(key);
        reach(true);
        uploads.remove(upload);
      }
      objects.put(key, content);
      everHeld.add(fingerprint(key, content));
      answer();
    }

    @Override
    public void read(String key, long offset, byte[] buffer, int length) throws IOException {
      reach(false);
      byte[] content = objects.get(key);
      if (content == null || offset + length > content.length) {
        throw new NoSuchFileException(key);
      }
      System.arraycopy(content, (int) offset, buffer, 0, length);
    }

    @Override
    public List<Item> list(String prefix, String after, int most) throws BucketException {
      reach(false);
      return objects.tailMap(after, false).entrySet().stream()
          .filter(object -> object.getKey().startsWith(prefix))
          .limit(most)
          .map(object -> new Item(object.getKey(), object.getValue().length))
          .toList();
    }

    @Override
    public void delete(List<String> keys) throws BucketException {
      reach(true);
      keys.forEach(objects::remove);
      answer();
    }

    @Override
    public List<Upload> uploads(String prefix) throws BucketException {
      reach(false);
      return uploads.stream().filter(upload -> upload.key().startsWith(prefix)).toList();
    }

    @Override
    public void abort(Upload upload) throws BucketException {
      reach(true);
      uploads.remove(upload);
    }

    @Override
    public void close() {}

    private void reach(boolean writes) throws BucketException {
      if (!faults.admits(process, writes)) {
        throw new BucketException("cannot connect", null);
      }
    }

    private void answer() throws BucketException {
      if (!faults.answers(process)) {
        throw new BucketException("no answer in time", null);
      }
    }
  }
}
