package org.evencast.bench.simhost;

import java.io.InputStream;
import java.io.OutputStream;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** A program that a daemon has started. */
final class SimProgram extends Process {
  private static final int KILLED = 137;

  private final CompletableFuture<Integer> status;

  SimProgram(CompletableFuture<Integer> status) {
    this.status = status;
  }

  @Override
  public int exitValue() {
    if (!status.isDone()) {
      throw new IllegalThreadStateException("it is still running");
    }
    return status.join();
  }

  @Override
  public CompletableFuture<Process> onExit() {
    return status.thenApply(exited -> this);
  }

  @Override
  public void destroy() {
    status.complete(KILLED);
  }

  @Override
  public Stream<ProcessHandle> descendants() {
    return Stream.empty();
  }

  @Override
  public int waitFor() {
    throw new UnsupportedOperationException("nothing may wait in a simulation");
  }

  @Override
  public OutputStream getOutputStream() {
    return OutputStream.nullOutputStream();
  }

  @Override
  public InputStream getInputStream() {
    return InputStream.nullInputStream();
  }

  @Override
  public InputStream getErrorStream() {
    return InputStream.nullInputStream();
  }
}
