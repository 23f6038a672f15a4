package org.evencast.common.net;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Sends the same packets to a group on each of several paths. It goes on while any path takes
 * packets, so one that is cut or congested never holds the others back.
 */
public final class MultipathSender implements AutoCloseable {
  private final MulticastSender[] paths;

  public MultipathSender(List<MulticastSender> paths) {
    this.paths = paths.toArray(MulticastSender[]::new);
  }

  public boolean isWritable() {
    for (MulticastSender path : paths) {
      if (path.isWritable()) {
        return true;
      }
    }
    return false;
  }

  /** See {@link MulticastSender#whenWritable}. */
  public void whenWritable(Runnable action) {
    Stream.of(paths).forEach(path -> path.whenWritable(action));
  }

  public void send(byte[] packet, int length) {
    for (MulticastSender path : paths) {
      if (path.isWritable() || !isWritable()) {
        path.send(packet, length);
      } else {
        path.skip();
      }
    }
  }

  public void flush() {
    for (MulticastSender path : paths) {
      path.flush();
    }
  }

  /** Packets that did not leave, counted once for each path that they did not take. */
  public long sendErrors() {
    return Stream.of(paths).mapToLong(MulticastSender::sendErrors).sum();
  }

  /** What is wrong with any path, even while another works. */
  public Optional<String> problem() {
    return Stream.of(paths).flatMap(path -> path.problem().stream()).reduce((a, b) -> a + "; " + b);
  }

  /** What is wrong, if no path works. */
  public Optional<String> outage() {
    return Stream.of(paths).allMatch(path -> path.problem().isPresent())
        ? problem()
        : Optional.empty();
  }

  /** The address of the first path that is open. */
  public Optional<InetSocketAddress> localAddress() {
    return Stream.of(paths).flatMap(path -> path.localAddress().stream()).findFirst();
  }

  @Override
  public void close() {
    Stream.of(paths).forEach(MulticastSender::close);
  }
}
