package org.evencast.bench.fec;

import static org.evencast.bench.fec.Workload.SYMBOL_SIZE;

import com.backblaze.erasure.InputOutputByteTableCodingLoop;
import java.util.stream.IntStream;
import org.evencast.fec.code.ReedSolomon;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/**
 * The JMH benchmarks, each coding one block and checking its output afterwards.
 *
 * <p>The peers are timed with their matrix ready, which makes decoding the same work for them as
 * encoding. Evencast's decoding includes working out its matrix.
 */
public final class Coders {
  private Coders() {}

  /** Evencast's encoder. */
  @State(Scope.Thread)
  public static class Encode implements Runnable {
    @Param("128+16")
    public String shape;

    private Workload work;
    private byte[] parity;

    @Setup
    public void setUp() {
      work = new Workload(shape);
      parity = new byte[work.parity.length];
      ReedSolomon.warmUp();
    }

    @Override
    @Benchmark
    public void run() {
      work.code.encode(work.source, 0, work.k, SYMBOL_SIZE, 0, work.rows, parity, 0);
    }

    @TearDown
    public void check() {
      Workload.check(work.parity, parity);
    }
  }

  /** Evencast's decoder, with as many symbols lost as there is parity. */
  @State(Scope.Thread)
  public static class Decode implements Runnable {
    @Param("128+16")
    public String shape;

    private Workload work;
    private byte[] block;
    private byte[] parity;
    private int[] missing;
    private int[] parityIndexes;

    @Setup
    public void setUp() {
      work = new Workload(shape);
      block = work.source.clone();
      parity = new byte[work.parity.length];
      parityIndexes = IntStream.range(0, work.rows).toArray();
      missing = IntStream.range(0, work.rows).map(i -> i * work.k / work.rows).toArray();
      for (int slot : missing) {
        block[slot * SYMBOL_SIZE]++;
      }
      ReedSolomon.warmUp();
    }

    @Override
    @Benchmark
    public void run() {
      System.arraycopy(work.parity, 0, parity, 0, parity.length); // Decoding overwrites it.
      work.code.decode(block, 0, work.k, SYMBOL_SIZE, missing, parity, 0, parityIndexes, work.rows);
    }

    @TearDown
    public void check() {
      Workload.check(work.source, block);
    }
  }

  /** JavaReedSolomon's default loop. */
  @State(Scope.Thread)
  public static class JavaReedSolomon {
    @Param("128+16")
    public String shape;

    private final InputOutputByteTableCodingLoop loop = new InputOutputByteTableCodingLoop();
    private Workload work;
    private byte[][] inputs;
    private byte[][] outputs;

    @Setup
    public void setUp() {
      work = new Workload(shape);
      inputs = IntStream.range(0, work.k).mapToObj(work::sourceSymbol).toArray(byte[][]::new);
      outputs = new byte[work.rows][SYMBOL_SIZE];
    }

    @Benchmark
    public void run() {
      loop.codeSomeShards(work.matrix, inputs, work.k, outputs, work.rows, 0, SYMBOL_SIZE);
    }

    @TearDown
    public void check() {
      for (int r = 0; r < work.rows; r++) {
        work.checkParity(r, outputs[r]);
      }
    }
  }

  /** ISA-L's assembly. */
  @State(Scope.Thread)
  public static class Intel {
    @Param("128+16")
    public String shape;

    private Workload work;
    private IsaL library;

    @Setup
    public void setUp() {
      work = new Workload(shape);
      library = new IsaL(work);
    }

    @Benchmark
    public void run() {
      library.encode();
    }

    @TearDown
    public void check() {
      for (int r = 0; r < work.rows; r++) {
        work.checkParity(r, library.parity(r));
      }
    }
  }
}
