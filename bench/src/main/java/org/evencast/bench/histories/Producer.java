package org.evencast.bench.histories;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.evencast.bench.simdisk.Inode;
import org.evencast.bench.simhost.Machine;
import org.evencast.bench.simhost.World;
import org.evencast.common.files.Durability;

/** Writes files into the server's inboxes, in the ways that programs do. */
final class Producer {
  /**
   * Each history has at most this much in files that are sent by themselves, which keeps it quick.
   */
  private static final long LARGE_BYTES = 1_500_000;

  private static final List<String> RECURRING = List.of("latest.txt", "maps/latest.png");

  private final World world;
  private final Dice dice;
  private final Plan plan;
  private final List<Machine> machines;
  private final Map<Product.Key, Product> products = new LinkedHashMap<>();

  /** Those that a power cut could tear, if the server had not flushed them. */
  private final Map<Product, Inode> unflushed = new LinkedHashMap<>();

  private final Map<Inode, Product> written = new HashMap<>();

  /** The second copies of products, by where they were put. */
  private final Map<Path, Product> copies = new LinkedHashMap<>();

  private boolean copiesExcused;

  private long largeBytes;

  Producer(World world, Dice dice, Plan plan, List<Machine> machines) {
    this.world = world;
    this.dice = dice;
    this.plan = plan;
    this.machines = machines;
  }

  Map<Product.Key, Product> products() {
    return Collections.unmodifiableMap(products);
  }

  /** Writes a few files, or many, into one inbox. */
  void burst() throws IOException {
    burst(dice.oneOf(plan.channels()).name());
  }

  void burst(String channel) throws IOException {
    boolean careless = dice.chance(0.3);
    // Each of these is too large for a bundle, and so many are flushed in another way.
    boolean segments = largeBytes == 0 && dice.chance(0.02);
    for (int left = segments ? 12 : dice.scaled(1, 20); left > 0; left--) {
      String name = dice.chance(0.2) ? dice.oneOf(RECURRING) : newName();
      write(channel, name, newContent(segments), careless);
    }
    for (int left = plan.duplicates() ? dice.between(0, 8) : 0; left > 0; left--) {
      writeAgain(dice.oneOf(List.copyOf(products.values())));
    }
  }

  /** A second copy that is still in an inbox. */
  Optional<Path> waitingCopy() {
    return copies.keySet().stream().filter(Files::exists).findFirst();
  }

  /** The server may no longer know a second copy for one. Other products must still come once. */
  void excuseCopies() {
    copiesExcused = true;
    copies.values().forEach(product -> product.mayRepeat = true);
  }

  /** What a node had not taken in is the producer's to send again. */
  void loseInboxes(Machine machine) throws IOException {
    try (Stream<Path> inboxes = Files.walk(machine.files.getPath(DataCentre.INBOXES))) {
      for (Path path : inboxes.filter(Files::isRegularFile).toList()) {
        Product product = written.get(machine.files.inode(path));
        if (product != null && !path.toString().contains("/.evencast-")) {
          product.owed = false;
        }
        Files.delete(path);
      }
    }
  }

  /**
   * Only under a name that has no other version, and on a channel that cannot have lost the first
   * copy.
   */
  private void writeAgain(Product product) throws IOException {
    Path file =
        dice.oneOf(machines)
            .files
            .getPath(DataCentre.INBOXES, product.key.channel(), product.key.name());
    if (!RECURRING.contains(product.key.name())
        && !product.mayRepeat
        && !Files.exists(file)
        && !unflushed.containsKey(product)
        && plan.channels().stream()
            .noneMatch(
                channel -> channel.name().equals(product.key.channel()) && channel.expires())) {
      world.note("producer: " + product + " again");
      Files.createDirectories(file.getParent());
      renameIn(product, file, false);
      copies.put(file, product);
      product.mayRepeat |= copiesExcused;
    }
  }

  /** The versions of a name all go through one node, since only then do they have an order. */
  private Machine machineFor(String name) {
    return machines.get(Math.floorMod(name.hashCode(), machines.size()));
  }

  /**
   * What nobody has flushed may be torn, and is the producer's own loss unless the server has
   * recorded it.
   */
  void afterPowerCut(Machine machine, Set<Product.Key> recorded) throws IOException {
    for (Product product : List.copyOf(unflushed.keySet())) {
      if (machineFor(product.key.name()).equals(machine)) {
        Inode inode = requireNonNull(unflushed.remove(product));
        product.owed &= recorded.contains(product.key);
        // A node reads a file where it lies, and does not flush it.
        if (!recorded.contains(product.key) || plan.isCluster()) {
          machine.disk.erase(inode);
        } else if (inode.hasLostWrites()) {
          product.damaged = true;
        }
      }
    }
    if (!plan.isCluster() && !plan.duplicates()) {
      checkNoneIsBack(machine, recorded);
    }
  }

  private void checkNoneIsBack(Machine machine, Set<Product.Key> recorded) throws IOException {
    try (Stream<Path> inboxes = Files.walk(machine.files.getPath(DataCentre.INBOXES))) {
      for (Path path : inboxes.toList()) {
        Product product = written.get(machine.files.inode(path));
        if (product != null && recorded.contains(product.key)) {
          world.fail("doubled file: " + product + " is on record, and back at " + path);
        }
      }
    }
  }

  /** Writes a file of several blocks, and returns its size. */
  int image() throws IOException {
    byte[] content = drawContent(largeBytes < LARGE_BYTES ? dice.between(150_000, 250_000) : 0);
    largeBytes += content.length;
    write(dice.oneOf(plan.channels()).name(), newName(), content, false);
    return content.length;
  }

  /** These fill a packet, which a station must see before it stops suspecting its path's MTU. */
  void oneOnEachChannel() throws IOException {
    for (Plan.Channel channel : plan.channels()) {
      write(channel.name(), "afterwards", new byte[10_000], false);
    }
  }

  private void write(String channel, String name, byte[] content, boolean careless)
      throws IOException {
    Machine machine = machineFor(name);
    Path file = machine.files.getPath(DataCentre.INBOXES, channel, name);
    Product product = new Product(channel, name, content, products.size());
    if (Files.exists(file) || products.putIfAbsent(product.key, product) != null) {
      return;
    }
    product.writtenNs = world.events.now();
    world.note("producer: " + product + (careless ? ", unflushed" : ""));
    Files.createDirectories(file.getParent());
    if (dice.chance(0.1)) {
      unflushed.put(product, machine.files.inode(Files.createFile(file)));
      append(product, file, 0);
    } else {
      renameIn(product, file, careless);
    }
    written.put(machine.files.inode(file), product);
  }

  private void renameIn(Product product, Path file, boolean careless) throws IOException {
    Path draft = Files.write(file.resolveSibling(".draft"), product.content);
    product.modified.add(Files.getLastModifiedTime(draft));
    Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    if (careless) {
      unflushed.put(product, machineFor(product.key.name()).files.inode(file));
    } else {
      for (Path path = file; path.getParent() != null; path = path.getParent()) {
        Durability.flushFile(path);
      }
    }
  }

  /** As a shell does, which closes the file after each piece. */
  private void append(Product product, Path file, int from) throws IOException {
    if (!unflushed.containsKey(product)) {
      return; // The writer has ended with its machine.
    }
    int to = Math.min(product.content.length, from + 1 + product.content.length / 3);
    try (FileChannel out = FileChannel.open(file, StandardOpenOption.WRITE)) {
      out.write(ByteBuffer.wrap(product.content, from, to - from), from);
      product.modified.add(Files.getLastModifiedTime(file));
    } catch (NoSuchFileException e) {
      world.fail("partial file: " + product + " was taken while it was being written");
    }
    if (to < product.content.length) {
      world.after(dice.millis(10, 300), () -> append(product, file, to));
    }
  }

  private String newName() {
    return dice.oneOf(List.of("", "", "maps/", "2021/03/" + dice.between(10, 12) + "/"))
        + "file-"
        + products.size();
  }

  private byte[] newContent(boolean segment) {
    int size = dice.chance(0.03) ? 0 : dice.scaled(10, 6000);
    if (segment) {
      size = dice.between(66_000, 70_000);
      largeBytes += size;
    } else if (largeBytes < LARGE_BYTES && dice.chance(0.06)) {
      size = dice.chance(0.05) ? dice.between(1_100_000, 1_700_000) : dice.scaled(65_000, 300_000);
      largeBytes += size;
    }
    return drawContent(size);
  }

  /** Content that compresses has four bits of chance in each byte, and so shrinks to about half. */
  private byte[] drawContent(int size) {
    byte[] content = new byte[size];
    dice.random().nextBytes(content);
    if (plan.compressing() && dice.chance(0.8)) {
      for (int i = 0; i < size; i++) {
        content[i] &= 0x0f;
      }
    }
    return content;
  }
}
