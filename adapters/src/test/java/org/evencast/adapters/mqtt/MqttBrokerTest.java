package org.evencast.adapters.mqtt;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.FutureTask;
import org.evencast.common.broker.BrokerAddress;
import org.evencast.common.net.OutageException;
import org.junit.jupiter.api.Test;

class MqttBrokerTest {
  private static final char TLS_HANDSHAKE = 0x16;

  @Test
  void beginsWithTlsIfAskedSoThatNoPasswordTravelsInTheClear() throws Exception {
    try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        MqttBroker broker =
            new MqttBroker(
                new BrokerAddress(
                    "127.0.0.1", server.getLocalPort(), true, null, "me", "hunter2", null))) {
      FutureTask<String> heard = new FutureTask<>(() -> firstWords(server));
      new Thread(heard).start();

      assertThatThrownBy(() -> broker.publish("t", new byte[1]).join())
          .isInstanceOf(OutageException.class)
          .hasMessageStartingWith("cannot connect to 127.0.0.1:");

      assertThat(heard.get()).startsWith("" + TLS_HANDSHAKE).doesNotContain("hunter2");
    }
  }

  private static String firstWords(ServerSocket server) throws IOException {
    try (Socket client = server.accept()) {
      byte[] bytes = new byte[4096];
      return new String(bytes, 0, client.getInputStream().read(bytes), ISO_8859_1);
    }
  }
}
