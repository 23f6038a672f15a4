package org.evencast.probe.workload;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;

/**
 * The bytes of a generated file. They follow from its name and size, so a receiver can check a file
 * without the original. They are pieces of one pool of noise, which makes them as cheap as a copy.
 */
public final class GeneratedContent {
  private static final int PIECE = 256 * 1024;
  private static final int OFFSETS = 1024 * 1024;
  private static final ByteBuffer NOISE = noise();

  private GeneratedContent() {}

  /** Writes the file's bytes to a path whose directory exists. */
  public static void write(WorkloadFile file, Path path) throws IOException {
    Random offsets = offsets(file);
    try (FileChannel out = FileChannel.open(path, CREATE, TRUNCATE_EXISTING, WRITE)) {
      for (long left = file.size(); left > 0; left -= PIECE) {
        ByteBuffer piece = piece(offsets, left);
        while (piece.hasRemaining()) {
          out.write(piece);
        }
      }
    }
  }

  /** Whether the path holds exactly this file's bytes. False if there is nothing at the path. */
  public static boolean matches(WorkloadFile file, Path path) throws IOException {
    if (!Files.isRegularFile(path) || Files.size(path) != file.size()) {
      return false;
    }
    Random offsets = offsets(file);
    byte[] found = new byte[(int) Math.min(PIECE, file.size())];
    try (InputStream in = Files.newInputStream(path)) {
      for (long left = file.size(); left > 0; left -= PIECE) {
        ByteBuffer piece = piece(offsets, left);
        if (!piece.equals(ByteBuffer.wrap(found, 0, in.readNBytes(found, 0, piece.remaining())))) {
          return false;
        }
      }
    }
    return true;
  }

  private static Random offsets(WorkloadFile file) {
    return new Random(file.name().hashCode() * 0x9E3779B97F4A7C15L + file.size());
  }

  private static ByteBuffer piece(Random offsets, long left) {
    return NOISE.slice(offsets.nextInt(OFFSETS), (int) Math.min(PIECE, left));
  }

  private static ByteBuffer noise() {
    byte[] bytes = new byte[OFFSETS + PIECE];
    new Random(0).nextBytes(bytes);
    return ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
  }
}
