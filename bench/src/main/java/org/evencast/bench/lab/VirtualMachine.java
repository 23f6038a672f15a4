package org.evencast.bench.lab;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.evencast.bench.lab.LabException.attempt;

import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Debian's kernel under qemu, for what the lab's own kernel may lack: multicast routing, netem, NFS
 * or another architecture. It forgets everything when it is switched off. Its interfaces lead to
 * the lab's bridges and nowhere else. The CPU is emulated, so it is slow.
 */
public final class VirtualMachine {
  /** The {@code evencast} command, inside any machine. */
  public static final String EVENCAST = "/opt/evencast/evencast";

  /** A kind of computer. */
  public enum Architecture {
    /** It has this host's programs. */
    AMD64("qemu-system-x86_64", "console=ttyS0 tsc=reliable no_timer_check"),
    /** It has a JRE and a few tools. Its CPU is the one of AWS's Graviton2. */
    ARM64("qemu-system-aarch64 -machine virt -cpu neoverse-n1 -smp 2", "console=ttyAMA0");

    private final String emulator;
    private final String kernelOptions;

    Architecture(String emulator, String kernelOptions) {
      this.emulator = emulator;
      this.kernelOptions = kernelOptions;
    }
  }

  /** An emulated CPU takes minutes over a JVM. */
  private static final Duration PATIENCE = Lab.PATIENCE.multipliedBy(4);

  private static final String KERNEL_OPTIONS = "quiet panic=-1 mitigations=off cryptomgr.notests";

  private record Power(Job qemu, SocketChannel port) {}

  /** The namespace that qemu runs in. It has no interface. */
  private final Host casing;

  private final List<Network> networks;
  private final int number;
  private final Architecture architecture;
  private @Nullable Power power;

  VirtualMachine(Host casing, int number, Architecture architecture, List<Network> networks) {
    this.architecture = architecture;
    this.casing = casing;
    this.number = number;
    this.networks = networks;
  }

  public String name() {
    return casing.name();
  }

  /** Its interface on one of its networks. */
  public String device(Network network) {
    return "eth" + networks.indexOf(network);
  }

  public String ipv4(Network network) {
    return network.ipv4(number);
  }

  public String ipv6(Network network) {
    return network.ipv6(number);
  }

  /** Boots it, and gives each interface its addresses. */
  public void switchOn() {
    Path socket = casing.directory().resolve("port");
    Job qemu = casing.start(command(socket).toArray());
    qemu.awaitLine("waiting for connection");
    SocketChannel port = attempt(() -> SocketChannel.open(UnixDomainSocketAddress.of(socket)));
    attempt(() -> port.configureBlocking(false));
    power = new Power(qemu, port);

    StringBuilder links = new StringBuilder("link set lo up\n");
    for (Network network : networks) {
      links.append(
          """
          address add %2$s/24 broadcast + dev %1$s
          address add %3$s/64 dev %1$s nodad
          link set %1$s up
          """
              .formatted(device(network), ipv4(network), ipv6(network)));
    }
    run(
        """
        sysctl -q kernel.hostname=%s net.ipv6.conf.all.keep_addr_on_down=1
        ip -batch - <<EOF
        %sEOF
        """
            .formatted(name(), links));
    networks.forEach(this::plugIn);
  }

  /** Cuts its power. */
  public void switchOff() {
    Power cut = power();
    power = null;
    cut.qemu.kill();
    attempt(
        () -> {
          cut.port.close();
          return cut;
        });
  }

  /** Runs a shell script to its end and returns what it printed. Any failure throws. */
  public synchronized String run(String script) {
    Power on = power();
    ByteBuffer line =
        US_ASCII.encode(Base64.getEncoder().encodeToString(script.getBytes(UTF_8)) + "\n");
    StringBuilder answer = new StringBuilder();
    casing
        .lab()
        .await(
            name() + " to run: " + script,
            PATIENCE,
            () -> attempt(() -> exchange(on, line, answer)));
    String[] statusAndOutput = answer.toString().split(" ", 2);
    String output = new String(Base64.getDecoder().decode(statusAndOutput[1].strip()), UTF_8);
    if (!statusAndOutput[0].equals("0")) {
      throw new LabException("%s failed on %s: %s".formatted(script, name(), output));
    }
    return output;
  }

  /** Writes a file that ends in a newline. */
  public void write(String path, String text) {
    run("cat >'%s' <<'END_OF_FILE'\n%sEND_OF_FILE".formatted(path, text));
  }

  /** Writes and reads what it can without waiting, and returns whether the answer is whole. */
  private boolean exchange(Power on, ByteBuffer line, StringBuilder answer) throws IOException {
    on.port.write(line);
    ByteBuffer piece = ByteBuffer.allocate(1 << 16);
    if (on.port.read(piece) < 0) {
      throw new LabException(name() + " has stopped: " + on.qemu);
    }
    return answer.append(US_ASCII.decode(piece.flip())).indexOf("\n") >= 0;
  }

  private List<Object> command(Path socket) {
    Path guest = CiScript.directoryOf("guest", architecture.name().toLowerCase(Locale.ROOT));
    Path root = architecture == Architecture.AMD64 ? Path.of("/") : guest.resolve("root");
    String share = "local,security_model=none,readonly=on,multidevs=remap,mount_tag=";
    List<Object> words = new ArrayList<>(List.of(architecture.emulator.split(" ", -1)));
    words.addAll(List.of("-accel", "tcg", "-m", "2G"));
    words.addAll(List.of("-nodefaults", "-no-reboot", "-display", "none", "-serial", "stdio"));
    words.addAll(List.of("-kernel", guest.resolve("kernel"), "-initrd", guest.resolve("initrd")));
    words.addAll(List.of("-append", KERNEL_OPTIONS + " " + architecture.kernelOptions));
    words.addAll(List.of("-virtfs", share + "host,path=" + root));
    words.addAll(List.of("-virtfs", share + "program,path=" + casing.lab().launcher().getParent()));
    words.addAll(List.of("-virtfs", share + "modules,path=" + guest.resolve("lib/modules")));
    words.addAll(List.of("-chardev", "socket,id=port,server=on,wait=on,path=" + socket));
    words.addAll(List.of("-device", "virtio-serial", "-device", "virtserialport,chardev=port"));
    for (int i = 0; i < networks.size(); i++) {
      String tap = tap(networks.get(i));
      String mac = "52:54:00:00:%02x:%02x".formatted(number, i);
      words.addAll(
          List.of("-netdev", "tap,script=no,downscript=no,id=%1$s,ifname=%1$s".formatted(tap)));
      words.addAll(List.of("-device", "virtio-net,romfile=,netdev=%s,mac=%s".formatted(tap, mac)));
    }
    return words;
  }

  /** A tap device stays open when it moves to another namespace. */
  private void plugIn(Network network) {
    casing.run("ip link set %s netns %s".formatted(tap(network), network.bridge().namespace()));
    network.bridge().run("ip link set %s up master br0".formatted(tap(network)));
  }

  private String tap(Network network) {
    return "v" + number + device(network);
  }

  private Power power() {
    if (power == null) {
      throw new LabException(name() + " is switched off");
    }
    return power;
  }
}
