package org.evencast.common.bucket;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Map;

/**
 * The objects below one prefix of a bucket. Keys are relative to that prefix. A call waits for the
 * store's answer, for some seconds at most without progress, and any thread may make one.
 *
 * <p>Whatever is the store's or the network's fault is a {@link BucketException}. A write that
 * throws one may still have taken effect, or may yet.
 */
public interface Bucket extends AutoCloseable {
  /** The bytes of an object that is being written. A range may be asked for more than once. */
  @FunctionalInterface
  interface Source {
    void read(long offset, byte[] buffer, int at, int length) throws IOException;
  }

  /** An object in a listing. */
  record Item(String key, long size) {}

  /** An upload in parts that has begun and not ended. Its parts take room until it is aborted. */
  record Upload(String key, String id) {}

  /**
   * Writes an object, whole or not at all.
   *
   * @throws IOException as the source has thrown it; the object is then not written
   */
  default void put(String key, long size, Source source) throws IOException {
    put(key, size, Map.of(), source);
  }

  /** The same, with metadata of the user's: names and values in ASCII. */
  void put(String key, long size, Map<String, String> metadata, Source source) throws IOException;

  /**
   * Reads a range of at least one byte into the start of the buffer.
   *
   * @throws NoSuchFileException if the bucket is there, and has no such object or a shorter one
   */
  void read(String key, long offset, byte[] buffer, int length) throws IOException;

  /**
   * The first objects whose keys begin with {@code prefix} and sort after {@code after}, in their
   * order. There are fewer than {@code most} only if no more follow.
   */
  List<Item> list(String prefix, String after, int most) throws BucketException;

  /** Removes any number of objects. One that is absent is no error. */
  void delete(List<String> keys) throws BucketException;

  /** The unfinished uploads whose keys begin with {@code prefix}. */
  List<Upload> uploads(String prefix) throws BucketException;

  /** One that has already ended is no error. */
  void abort(Upload upload) throws BucketException;

  @Override
  void close();
}
