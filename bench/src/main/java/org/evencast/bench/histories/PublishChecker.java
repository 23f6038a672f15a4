package org.evencast.bench.histories;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.evencast.bench.simdisk.Inode;
import org.evencast.bench.simdisk.NameChange;
import org.evencast.bench.simhost.World;
import org.evencast.server.orders.QueueOrder.Action;

/** Watches one station's destination: nothing wrong, partial, doubled or older may appear there. */
final class PublishChecker {
  private static final class Appearance {
    final Product product;
    final NameChange rename;
    final long writes;

    /** The station was restored to a state from before it. */
    boolean forgotten;

    Appearance(Product product, NameChange rename) {
      this.product = product;
      this.rename = rename;
      writes = rename.inode().writes();
    }
  }

  private final World world;
  private final String station;
  private final DataCentre server;
  private final OrderChecker order;
  private final List<Appearance> appearances = new ArrayList<>();
  private boolean restored;

  PublishChecker(World world, String station, DataCentre server, OrderChecker order) {
    this.order = order;
    this.world = world;
    this.station = station;
    this.server = server;
  }

  void appeared(String channel, String name, NameChange rename) {
    byte[] content = rename.inode().bytes();
    Product product =
        server.producer.products().get(new Product.Key(channel, name, content.length));
    if (product == null || !Arrays.equals(product.content, content)) {
      world.fail(
          "wrong file: "
              + station
              + " published "
              + channel
              + "/"
              + name
              + " with "
              + content.length
              + " bytes that no producer wrote");
      return;
    }
    world.note(station + " publishes " + product);
    if (!rename.inode().isFlushed()) {
      world.fail(
          "partial file: " + station + " published " + product + ", which a power cut would tear");
    }
    for (Appearance earlier : standing().filter(earlier -> !earlier.forgotten).toList()) {
      if (earlier.product.equals(product)
          && !product.mayRepeat
          && timesPublished(product) > server.queue.timesOrdered(Action.RESEND, product.key)) {
        world.fail("doubled file: " + station + " published " + product + " again");
      } else if (earlier.product.isVersionOf(product)
          && earlier.product.serial > product.serial
          && server.knowsOrder()) {
        world.fail(
            "older file: " + station + " published " + product + " after " + earlier.product);
      }
    }
    order.appeared(product);
    appearances.add(new Appearance(product, rename));
  }

  /** No file has changed since it appeared, through a write or a power cut. */
  void checkWhole() {
    for (Appearance file : standing().toList()) {
      Inode inode = file.rename.inode();
      if (inode.writes() != file.writes || !Arrays.equals(inode.bytes(), file.product.content)) {
        world.fail(
            "wrong file: at "
                + station
                + ", "
                + file.product
                + " has changed since it was published");
      }
    }
  }

  /** For a backup. Returns what to run once the station has gone back to it. */
  Runnable mark() {
    List<Appearance> known = standing().filter(file -> !file.forgotten).toList();
    return () -> {
      restored = true;
      appearances.forEach(file -> file.forgotten |= !known.contains(file));
    };
  }

  boolean wasRestored() {
    return restored;
  }

  /** What has appeared and was not taken back by a power cut, in its order. */
  List<Product> products() {
    return standing().map(file -> file.product).toList();
  }

  long timesPublished(Product product) {
    return standing().filter(file -> !file.forgotten && file.product.equals(product)).count();
  }

  long count() {
    return standing().count();
  }

  private Stream<Appearance> standing() {
    return appearances.stream().filter(file -> !file.rename.isUndone());
  }
}
