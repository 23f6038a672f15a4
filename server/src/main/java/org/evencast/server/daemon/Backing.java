package org.evencast.server.daemon;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.evencast.common.host.HostClock;
import org.evencast.common.metrics.Counters;
import org.evencast.common.metrics.Metrics;
import org.evencast.server.access.KeyStorage;
import org.evencast.server.catchup.CatchUpServer;
import org.evencast.server.inbox.InboxWatcher;
import org.evencast.server.orders.QueueAccess;
import org.evencast.server.queue.QueueCounter;
import org.evencast.server.queue.SendQueue;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.ServerConfig;
import org.evencast.server.store.Catalogue;
import org.evencast.server.store.ChannelStore;
import org.evencast.server.store.ObjectIds;
import org.jspecify.annotations.Nullable;

/** Where a server keeps its queues and files: by itself, or in a cluster. */
interface Backing extends Closeable {
  /**
   * A channel that is ready to send.
   *
   * @param queue as read from the store
   * @param warm whether stations and routers are following it already, so that it need not settle
   */
  record TakenUp(
      ChannelStore store,
      SendQueue queue,
      Counters<QueueCounter> counters,
      KeyStorage keys,
      boolean warm,
      FeedStarter feed) {}

  /** Starts a channel's feed, once that has somewhere to go. */
  interface FeedStarter {
    ChannelFeed start(Channel channel) throws IOException;
  }

  /** The parts of the server that a backing works with. */
  record Parts(
      SendingRuntime runtime,
      InboxWatcher watcher,
      ChannelSet channels,
      @Nullable CatchUpServer catchUp,
      Metrics metrics) {}

  String serverName();

  Path directory();

  /** Its time of day dates the files. */
  HostClock clock();

  ObjectIds ids();

  DiskWatch disk();

  /** A new one, which is the caller's to close. */
  Catalogue openCatalogue() throws IOException;

  void start(Parts parts, ServerConfig config) throws IOException;

  /** If it throws, the earlier settings are back in force. */
  void reload(ServerConfig wanted) throws IOException;

  /** May take seconds. The results are in the order of the channels. */
  List<TakenUp> takeUp(List<ChannelConfig> channels) throws IOException;

  /** For an operator's orders. Throws if the channel is not running. */
  QueueAccess queueOf(String channel) throws IOException;

  /** Null for a lone server. */
  @Nullable NodeStanding standing();

  /** Comes before the parts are closed. */
  void stop();
}
