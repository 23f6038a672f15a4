package org.evencast.server.oneoff;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.evencast.common.files.DiskErrors;
import org.evencast.common.files.FileNames;
import org.evencast.common.files.PermissionLine;
import org.evencast.common.host.SystemHost;
import org.evencast.common.units.Rate;
import org.evencast.server.daemon.Channel;
import org.evencast.server.intake.BundleLimit;
import org.evencast.server.intake.Bundler;
import org.evencast.server.intake.Compressor;
import org.evencast.server.intake.FileArguments;
import org.evencast.server.intake.Sealer;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.SealedObject;
import org.evencast.server.settings.ChannelAccess;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.Coding;
import org.evencast.server.settings.Destination;
import org.evencast.server.settings.InboxRules;
import org.evencast.server.settings.QueuePolicy;
import org.evencast.server.store.ContentDirectory;
import org.evencast.server.store.LocalStore;

/**
 * Queues the files of a one-off transfer: large ones from where they lie, small ones in bundles.
 * What is compressed is sent from a copy in the scratch directory.
 */
final class OneOffFiles {
  private static final String CHANNEL = "send";

  private final Channel channel;
  private final ContentDirectory contents;
  private final Rate rate;
  private final Path scratch;
  private final List<SealedObject> inPlace = new ArrayList<>();
  private final List<String> failures = new ArrayList<>();
  private final Compressor compressor;

  /** The bytes that the queued objects stand for, for each of their own. */
  private volatile double expansion = 1;

  private long originalBytes;
  private long queuedBytes;
  private boolean hasPermissions;

  OneOffFiles(Channel channel, LocalStore store, Rate rate, Path scratch) {
    this.channel = channel;
    contents = store.contents();
    this.rate = rate;
    this.scratch = scratch;
    compressor =
        new Compressor(
            SystemHost.INSTANCE.clock(), store, () -> channel.config().coding().compress(), false);
  }

  /** The channel that carries them. Its inbox is never watched. */
  static ChannelConfig channel(Destination to, Coding coding) {
    return new ChannelConfig(
        CHANNEL,
        to,
        Path.of(""),
        InboxRules.DEFAULT,
        0,
        Rate.ZERO,
        null,
        coding,
        QueuePolicy.KEEP_ALL,
        ChannelAccess.OPEN,
        null,
        null);
  }

  /** About how many bytes of the files so many sent bytes stand for. Any thread may ask. */
  long asOriginal(long sentBytes) {
    return (long) Math.ceil((double) sentBytes * expansion);
  }

  void queue(List<FileArguments.File> files, BooleanSupplier stopped) throws IOException {
    Coding coding = channel.config().coding();
    List<FileArguments.File> small = new ArrayList<>();
    for (FileArguments.File file : files) {
      OneOff.check(stopped);
      String refusal = coding.refusal(file.name(), file.size());
      if (refusal != null) {
        failures.add(FileNames.printable(file.name()) + ": " + refusal);
      } else if (file.name().equals(PermissionLine.LIST_NAME)) {
        // Not with the small files, which go last: it opens the directories that the others need.
        queueAlone(file, stopped);
        hasPermissions = true;
      } else if (coding.stock() || file.size() > Bundler.LARGEST_FILE || files.size() == 1) {
        queueAlone(file, stopped);
      } else {
        small.add(file);
      }
    }
    BundleLimit limit = BundleLimit.of(rate, channel.config());
    for (List<FileArguments.File> bundle :
        limit.split(small, file -> BundleLimit.weight(file.name(), file.size()))) {
      OneOff.check(stopped);
      queueBundle(bundle);
    }
  }

  private void queueAlone(FileArguments.File file, BooleanSupplier stopped) {
    long id = channel.store.unrecorded().begin(0);
    try {
      SealedObject object =
          compressor.isWorthTrying(file.path(), file.size())
              ? compressor.file(id, file.name(), file.path(), stopped)
              : null;
      if (object == null) {
        object = Sealer.inPlace(id, file.name(), file.path(), stopped);
        inPlace.add(object);
      }
      enqueue(object);
    } catch (IOException e) {
      channel.store.unrecorded().end(id);
      failures.add(DiskErrors.describe(file.path(), e));
    }
  }

  private void queueBundle(List<FileArguments.File> files) throws IOException {
    long id = channel.store.unrecorded().begin(0);
    Bundler bundler = new Bundler(files.stream().mapToLong(FileArguments.File::size).sum());
    for (FileArguments.File file : files) {
      try {
        bundler.add(file.name(), file.path());
      } catch (IOException e) {
        failures.add(DiskErrors.describe(file.path(), e));
      }
    }
    if (bundler.files() == 0) {
      channel.store.unrecorded().end(id);
      return;
    }
    try {
      enqueue(bundler.write(id, Set.of(), contents, compressor, false));
    } catch (IOException e) {
      throw new IOException("cannot bundle small files in " + DiskErrors.describe(scratch, e), e);
    }
  }

  private void enqueue(SealedObject object) {
    originalBytes += object.originalSize();
    queuedBytes += object.size();
    expansion = queuedBytes == 0 ? 1 : (double) originalBytes / (double) queuedBytes;
    channel.enqueue(List.of(object));
  }

  /** How many of the user's files have been sent. */
  long sent() {
    return Math.max(0, channel.files.get(QueueCounter.FILES_SENT) - (hasPermissions ? 1 : 0));
  }

  /** Once the transfer is over: a line for each file that was not sent as it is now. */
  List<String> failures() {
    for (SealedObject object : inPlace) {
      Path source = Path.of(requireNonNull(object.source()));
      try {
        if (!Sealer.isUnchanged(object, source)) {
          throw new IOException("it changed while it was sent");
        }
      } catch (IOException e) {
        failures.add(DiskErrors.describe(source, e));
      }
    }
    long unreadable = channel.files.get(QueueCounter.FILES_UNREADABLE);
    if (unreadable > 0 && failures.isEmpty()) {
      failures.add(unreadable + " files could not be read while they were sent");
    }
    return List.copyOf(failures);
  }
}
