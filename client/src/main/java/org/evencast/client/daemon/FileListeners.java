package org.evencast.client.daemon;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.evencast.client.core.Cause;
import org.evencast.client.publish.FileListener;
import org.evencast.client.publish.PublishedFile;
import org.evencast.client.settings.Route;
import org.evencast.client.settings.Subscription;
import org.evencast.wire.StreamId;
import org.jspecify.annotations.Nullable;

/** Counts what is delivered, and passes every event on to each listener. */
final class FileListeners implements FileListener {
  final AtomicLong deliveredFiles = new AtomicLong();
  final AtomicLong deliveredBytes = new AtomicLong();

  private final List<FileListener> all;

  FileListeners(List<FileListener> all) {
    this.all = List.copyOf(all);
  }

  @Override
  public void delivered(PublishedFile delivery) {
    deliveredFiles.incrementAndGet();
    deliveredBytes.addAndGet(delivery.size());
    for (FileListener listener : all) {
      listener.delivered(delivery);
    }
  }

  @Override
  public void arrived(StreamId stream, Subscription subscription, @Nullable Route route) {
    all.forEach(listener -> listener.arrived(stream, subscription, route));
  }

  @Override
  public void refused(StreamId stream, String name, String cause) {
    all.forEach(listener -> listener.refused(stream, name, cause));
  }

  @Override
  public boolean takePermissions(StreamId stream, Path list) {
    return all.stream().anyMatch(listener -> listener.takePermissions(stream, list));
  }

  @Override
  public void gaveUp(StreamId stream, long from, long to, Cause cause) {
    all.forEach(listener -> listener.gaveUp(stream, from, to, cause));
  }
}
