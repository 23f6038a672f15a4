package org.evencast.cli.e2e;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.evencast.client.settings.ClientSettings;
import org.evencast.client.settings.Handling;
import org.evencast.client.settings.Subscription;
import org.evencast.common.config.ConfigFile;
import org.evencast.common.units.Rate;
import org.evencast.relay.settings.RelaySettings;
import org.evencast.server.settings.ChannelConfig;
import org.evencast.server.settings.ServerConfig;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every later version must read the files of version 1. Never change the fixtures to suit it. */
class FrozenConfigTest {
  @TempDir Path root;

  @BeforeEach
  void copyFixtures() throws IOException {
    Frozen.copy(Frozen.V1.resolve("config"), root);
    Frozen.keys(root);
  }

  @Test
  void readsTheSamples() {
    ServerConfig server = ServerConfig.load(root.resolve("server.toml"));
    assertThat(server.state()).isEqualTo(root.resolve("state/server"));
    assertThat(server.link().rate()).isEqualTo(new Rate(300_000_000));
    assertThat(server.channel("bulletins").priority()).isEqualTo(1);
    assertThat(server.channel("seviri").inbox()).isEqualTo(root.resolve("outgoing/seviri"));
    assertThat(server.channel("seviri").policy().retain()).isEqualTo(Duration.ofHours(1));

    ClientSettings client = ClientSettings.load(root.resolve("client.toml"));
    assertThat(client.announce()).containsExactly(server.announce().address());
    assertThat(client.subscriptions().all().get(0).base()).isEqualTo(root.resolve("incoming"));
    assertThat(List.of(client.nack(), client.durable())).containsOnly(true);

    RelaySettings relay = RelaySettings.load(root.resolve("relay.toml"));
    assertThat(relay.listen().get(0).getPort()).isEqualTo(2268);
    assertThat(relay.policy().rate()).isEqualTo(new Rate(1_000_000_000));
  }

  @Test
  void readsEveryKeyOfAServer() throws IOException {
    ServerConfig server = ServerConfig.load(root.resolve("every-key-server.toml"));

    assertThat(server.loadKey().identity().text()).isEqualTo(publicKey("hub"));
    assertThat(server.link().interfaces()).containsExactly("wan0", "wan1");
    assertThat(server.link().repairShare()).isEqualTo(0.2);
    assertThat(server.catchUp().url()).isEqualTo("http://cache.example.org:8472");
    assertThat(server.stations())
        .containsExactly(
            new ServerConfig.StationRule("north", new Rate(5_000_000)),
            new ServerConfig.StationRule("203.0.113.9", Rate.ZERO));
    ChannelConfig seviri = server.channel("seviri");
    assertThat(seviri.destination().address()).hasToString("[ff15::77:2]:4701");
    assertThat(seviri.coding().blockLength()).isEqualTo(64);
    assertThat(seviri.policy().queueSize().bytes()).isEqualTo(20L << 30);
    assertThat(seviri.policy().retainSize().bytes()).isEqualTo(500_000_000_000L);
    assertThat(seviri.policy().maxAge()).isEqualTo(Duration.ofMinutes(30));
    assertThat(seviri.access().rotate()).isEqualTo(Duration.ofDays(7));
    assertThat(server.channel("stock").coding().stock()).isTrue();
  }

  @Test
  void readsEveryKeyOfAClient() throws IOException {
    ClientSettings client = ClientSettings.load(root.resolve("every-key-client.toml"));

    assertThat(client.keys().trust().get(0).text()).isEqualTo(publicKey("hub"));
    assertThat(client.keys().loadKey().identity().text()).isEqualTo(publicKey("north"));
    assertThat(client.announce().get(1)).hasToString("198.51.100.10@232.1.1.1:4700");
    assertThat(client.via()).hasSize(2);
    assertThat(client.start()).isEqualTo(ClientSettings.Start.OLDEST);
    assertThat(client.limits().database().bytes()).isEqualTo(128_000_000);
    Subscription seviri =
        client.subscriptions().all().stream()
            .filter(s -> s.address() == null)
            .findAny()
            .orElseThrow();
    assertThat(seviri.deadline()).isEqualTo(Duration.ofSeconds(90));
    assertThat(seviri.handling().ifExists()).isEqualTo(Handling.IfExists.NUMBER);
    assertThat(seviri.handling().retain()).isEqualTo(Duration.ofDays(3));
    assertThat(seviri.handling().onFile()).endsWith("{path}");
  }

  @Test
  void readsEveryKeyOfARelay() {
    RelaySettings relay = RelaySettings.load(root.resolve("every-key-relay.toml"));

    assertThat(relay.policy().tunnelRate()).isEqualTo(new Rate(400_000_000));
    assertThat(relay.policy().refreshSeconds()).isEqualTo(20);
    assertThat(relay.republish().groups()).hasSize(2);
  }

  @Test
  void refusesAFileOfANewerVersion() {
    assertThatThrownBy(() -> ConfigFile.parse("version = 1000\nnovelty = 1", root.resolve("new")))
        .hasMessageContaining("format 1000");
  }

  private String publicKey(String name) throws IOException {
    return Files.readString(root.resolve("keys/" + name + ".pub")).split(" ", -1)[0];
  }
}
