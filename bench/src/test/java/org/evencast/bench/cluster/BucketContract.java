package org.evencast.bench.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.evencast.common.bucket.Bucket;
import org.evencast.common.bucket.Bucket.Item;
import org.evencast.common.bucket.Bucket.Upload;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What every {@link Bucket} must do while its store is well. */
public abstract class BucketContract {
  /** More than one part, and not a whole number of them. */
  protected static final int LARGE = (17 << 20) + 3;

  protected Bucket bucket;

  /** A bucket with no object and no upload. */
  protected abstract Bucket openEmpty() throws IOException;

  /** Leaves an upload of this key unfinished, as a node does that dies while it writes. */
  protected abstract void abandonUpload(String key) throws IOException;

  @BeforeEach
  protected void openBucket() throws IOException {
    bucket = openEmpty();
  }

  @AfterEach
  protected void closeBucket() {
    bucket.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 300_000, 16 << 20, (16 << 20) + 1})
  protected void readsWhatWasWritten(int size) throws IOException {
    byte[] content = content(size);
    put("object", content);

    assertThat(Arrays.mismatch(read("object", 0, size), content)).isEqualTo(-1);
    assertThat(read("object", size - 1, 1)).containsExactly(content[size - 1]);
    assertThat(bucket.list("", "", 10)).containsExactly(new Item("object", size));
    assertThat(bucket.uploads("")).isEmpty();
  }

  @Test
  protected void readsARangeIntoTheStartOfTheBuffer() throws IOException {
    put("object", new byte[] {1, 2, 3, 4, 5});
    byte[] buffer = {9, 9, 9};

    bucket.read("object", 2, buffer, 2);

    assertThat(buffer).containsExactly(3, 4, 9);
  }

  @Test
  protected void anAbsentOrShorterObjectIsNoSuchFile() throws IOException {
    put("short", content(10));
    put("empty", content(0));

    assertThat(bucket.list("", "", 10))
        .containsExactly(new Item("empty", 0), new Item("short", 10));
    assertThatThrownBy(() -> read("absent", 0, 1)).isInstanceOf(NoSuchFileException.class);
    assertThatThrownBy(() -> read("empty", 0, 1)).isInstanceOf(NoSuchFileException.class);
    assertThatThrownBy(() -> read("short", 5, 6)).isInstanceOf(NoSuchFileException.class);
    assertThatThrownBy(() -> read("short", 10, 1)).isInstanceOf(NoSuchFileException.class);
  }

  @Test
  protected void aSecondWriteReplacesTheFirst() throws IOException {
    put("object", content(10));
    put("object", new byte[] {7});

    assertThat(read("object", 0, 1)).containsExactly(7);
    assertThat(bucket.list("", "", 10)).containsExactly(new Item("object", 1));
  }

  @ParameterizedTest
  @ValueSource(ints = {300_000, LARGE})
  protected void aFailingSourceLeavesNothingAndItsExceptionComesBack(int size) throws IOException {
    IOException unreadable = new NoSuchFileException("the source");
    Bucket.Source source =
        (offset, buffer, at, length) -> {
          if (offset + length == size) {
            throw unreadable;
          }
        };

    assertThatThrownBy(() -> bucket.put("object", size, source)).isSameAs(unreadable);
    assertThat(bucket.list("", "", 10)).isEmpty();
    assertThat(bucket.uploads("")).isEmpty();
  }

  @Test
  protected void listsByPrefixAndAfterAKey() throws IOException {
    for (String key : List.of("b/2", "a/1", "b/1", "c/1", "b/3")) {
      put(key, content(1));
    }

    assertThat(keys("", "", 10)).containsExactly("a/1", "b/1", "b/2", "b/3", "c/1");
    assertThat(keys("b/", "", 2)).containsExactly("b/1", "b/2");
    assertThat(keys("b/", "b/1", 10)).containsExactly("b/2", "b/3");
    assertThat(keys("b/", "b/15", 1)).containsExactly("b/2");
    assertThat(keys("b/", "a/9", 10)).containsExactly("b/1", "b/2", "b/3");
    assertThat(keys("b/", "c", 10)).isEmpty();
    assertThat(keys("d/", "", 10)).isEmpty();
  }

  @Test
  protected void keepsOddKeysAsTheyAre() throws IOException {
    String key = "Météo + 100% <a&b>,=?#/x y";
    put(key, new byte[] {7});

    assertThat(keys("Météo +", "", 10)).containsExactly(key);
    assertThat(read(key, 0, 1)).containsExactly(7);
    bucket.delete(List.of(key));
    assertThat(keys("", "", 10)).isEmpty();
  }

  @Test
  protected void listsAndDeletesMoreThanAPage() throws IOException {
    List<String> keys = IntStream.range(0, 1_010).mapToObj("%04d"::formatted).toList();
    for (String key : keys) {
      put(key, content(0));
    }

    assertThat(keys("", "", 2_000)).isEqualTo(keys);
    assertThat(keys("", "", 1_005)).isEqualTo(keys.subList(0, 1_005));

    List<String> doomed = new ArrayList<>(keys.subList(1, keys.size()));
    doomed.add("absent");
    bucket.delete(doomed);
    bucket.delete(List.of());
    assertThat(keys("", "", 2_000)).containsExactly("0000");
  }

  @Test
  protected void listsAndAbortsAbandonedUploads() throws IOException {
    abandonUpload("a/1");
    abandonUpload("a/12");
    abandonUpload("b/1");

    assertThat(keys("", "", 10)).isEmpty();
    assertThat(bucket.uploads("")).hasSize(3);
    assertThat(bucket.uploads("a/1"))
        .extracting(Upload::key)
        .containsExactlyInAnyOrder("a/1", "a/12");
    for (Upload upload : bucket.uploads("a/")) {
      bucket.abort(upload);
      bucket.abort(upload);
    }
    assertThat(bucket.uploads("")).extracting(Upload::key).containsExactly("b/1");
  }

  protected static byte[] content(int size) {
    byte[] content = new byte[size];
    new Random(size).nextBytes(content);
    return content;
  }

  protected void put(String key, byte[] content) throws IOException {
    bucket.put(
        key,
        content.length,
        (offset, buffer, at, length) ->
            System.arraycopy(content, (int) offset, buffer, at, length));
  }

  protected byte[] read(String key, long offset, int length) throws IOException {
    byte[] buffer = new byte[length];
    bucket.read(key, offset, buffer, length);
    return buffer;
  }

  private List<String> keys(String prefix, String after, int most) throws IOException {
    return bucket.list(prefix, after, most).stream().map(Item::key).toList();
  }
}
