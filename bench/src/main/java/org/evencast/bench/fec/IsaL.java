package org.evencast.bench.fec;

import static org.evencast.bench.fec.Workload.SYMBOL_SIZE;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Pointer;

/** Encodes one block with Intel's ISA-L, on aligned native memory with its tables made ahead. */
final class IsaL {
  private static final int CACHE_LINE = 64;
  private static final int TABLE_BYTES_PER_COEFFICIENT = 32;

  private final int k;
  private final int rows;
  private final Memory tables;
  private final Memory symbols;
  private final Memory inputs;
  private final Memory outputs;

  IsaL(Workload workload) {
    Library.bind();
    k = workload.k;
    rows = workload.rows;
    byte[] matrix = new byte[rows * k];
    for (int r = 0; r < rows; r++) {
      System.arraycopy(workload.matrix[r], 0, matrix, r * k, k);
    }
    tables = aligned(matrix.length * TABLE_BYTES_PER_COEFFICIENT);
    Library.ec_init_tables(k, rows, matrix, tables);
    symbols = aligned((k + rows) * SYMBOL_SIZE);
    symbols.write(0, workload.source, 0, workload.source.length);
    inputs = pointersTo(symbols, 0, k);
    outputs = pointersTo(symbols, k, rows);
  }

  static boolean isInstalled() {
    try {
      Library.bind();
      return true;
    } catch (UnsatisfiedLinkError e) {
      return false;
    }
  }

  void encode() {
    Library.ec_encode_data(SYMBOL_SIZE, k, rows, tables, inputs, outputs);
  }

  byte[] parity(int index) {
    return symbols.getByteArray((long) (k + index) * SYMBOL_SIZE, SYMBOL_SIZE);
  }

  private static Memory aligned(int bytes) {
    return new Memory((long) bytes + CACHE_LINE).align(CACHE_LINE);
  }

  private static Memory pointersTo(Memory symbols, int first, int count) {
    Memory pointers = new Memory((long) count * Native.POINTER_SIZE);
    for (long i = 0; i < count; i++) {
      pointers.setPointer(i * Native.POINTER_SIZE, symbols.share((first + i) * SYMBOL_SIZE));
    }
    return pointers;
  }

  /** JNA's direct mapping, its cheapest way to call. */
  private static final class Library {
    static void bind() {
      Native.register(Library.class, "isal");
    }

    static native void ec_init_tables(int k, int rows, byte[] matrix, Pointer tables);

    static native void ec_encode_data(
        int length, int k, int rows, Pointer tables, Pointer inputs, Pointer outputs);
  }
}
